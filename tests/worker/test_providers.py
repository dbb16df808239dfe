"""Each provider gets back what it needs, in a history that it accepts. The mock rejects any other."""

import itertools
import json
import shutil
from pathlib import Path

import pytest

from golemd.worker import ModelSettings, WorkerDefinition
from tests.support.model import Reply, call
from tests.support.worker import APIS, each_api, running, said, write_workers

TWO_CALLS = Reply("Let me see.", [("list_files", {}), ("read_file", {"path": "missing"})])


def sent(request, kind):
    """Return the blocks or items of one type in a request."""
    parts = request.body.get("input") or [block for each in request.body["messages"] for block in each["content"]]
    return [part for part in parts if part["type"].endswith(kind)]


@pytest.mark.parametrize(
    ("host", "name", "api"),
    [
        ("api.openai.com", "openai:gpt-6", "responses"),
        ("eu.api.openai.com", "openai:gpt-6", "responses"),
        ("api.openai.com", "openai-chat:m", "chat"),
        ("notapi.openai.com.test", "openai:m", "chat"),
        ("gateway.test", "openai-responses:gpt-6", "responses"),
    ],
)
async def test_openai_itself_gets_the_responses_api(model, project, monkeypatch, host, name, api):
    monkeypatch.setenv("HTTP_PROXY", model.url)  # so every host is the mock
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://{host}/v1")
    async with running(model=name) as runtime:
        assert (await runtime.run("go")).state == "done"
    assert model.requests[0].api == api


async def test_a_gateway_that_wants_the_responses_api_gets_it_once_the_user_says_so(model, project):
    async with running(model="openai:gpt-6") as runtime:
        assert "/model openai-responses:gpt-6" in (await runtime.run("go")).text
        runtime.switch_model("openai-responses:gpt-6")
        assert (await runtime.run("again")).state == "done"
    assert len(model.take_complaints()) == 1


@pytest.mark.parametrize(
    ("name", "kind", "count"), [("anthropic:m", "thinking", 6), ("openai-responses:m", "reasoning", 3)]
)
async def test_reasoning_is_carried_along_also_across_a_restart(model, project, name, kind, count):
    model.script = [TWO_CALLS, call("list_files")]
    for message in ("one", "two"):
        async with running(model=name, conversation_file=project / "c.json") as runtime:
            assert (await runtime.run(message)).state == "done"
    assert len(sent(model.requests[-1], kind)) == count


async def test_a_messages_phase_goes_back(model, project):
    model.script = [TWO_CALLS]
    async with running(model="openai-responses:m") as runtime:
        await runtime.run("go")
    assert [item.get("phase") for item in sent(model.requests[-1], "message")] == [None, "commentary"]


@pytest.mark.parametrize("maker", ["deepseek", "gemini", "openrouter", "mistral"])
async def test_a_compatible_server_gets_back_what_it_sent(model, project, maker):
    model.script = [TWO_CALLS, call("list_files")]
    for message in ("one", "two"):
        async with running(model=f"openai:{maker}", conversation_file=project / "c.json") as runtime:
            assert (await runtime.run(message)).state == "done"
    assert len(model.results) == 3


async def test_any_model_can_follow_any_other(model, project):
    makers = ["deepseek", "gemini", "openrouter", "mistral"]
    names = [*APIS, "anthropic:other", "openai-responses:other", *(f"openai:{maker}" for maker in makers)]
    async with running() as runtime:
        for name in itertools.chain(names, names):
            runtime.switch_model(name)
            model.script = [TWO_CALLS]
            assert (await runtime.run("go")).state == "done", name
    assert len(model.results) == 4 * len(names)
    # These two want something for the other models' turns, and each has to say so once.
    first, second = model.take_complaints()
    assert "reasoning_content" in first and "thought_signature" in second


@pytest.mark.parametrize(
    "changed",
    [WorkerDefinition(instructions="Be brief."), WorkerDefinition(tools=("list_files",)), WorkerDefinition(tools=())],
    ids=["instructions", "tools", "no-tools"],
)
async def test_thinking_is_left_out_under_other_instructions_or_tools_and_only_then(model, project, changed):
    counts = []
    for definition in (None, changed, changed, None, None):
        model.script = [call("list_files")]
        async with running(definition, model="anthropic:m", conversation_file=project / "c.json") as runtime:
            assert (await runtime.run("go")).state == "done"
        counts.append(len(sent(model.requests[-2], "thinking")))
    assert counts == [0, 0, 3, 3, 6]


@pytest.mark.parametrize("name", ["anthropic:m", "openai-responses:m"])
async def test_reasoning_from_another_account_is_given_up_once(model, project, name):
    for message in ("one", "two", "three"):
        async with running(model=name, conversation_file=project / "c.json") as runtime:
            assert (await runtime.run(message)).state == "done"
        model.issued = {} if message == "one" else model.issued
    assert (len(model.take_complaints()), model.requests[-1].texts("assistant")) == (1, ["Noted."] * 2)


@pytest.mark.parametrize("name", ["openai-responses:gpt-4.1", "openai:gemma", "openai:gpt-6"])
async def test_what_one_server_demands_is_learnt_from_its_first_error(model, project, name):
    model.script = [Reply("down", status=500)]
    async with running(model=name, settings=ModelSettings(500, "none")) as runtime:
        assert [(await runtime.run(message)).state for message in "abc"] == ["failed", "done", "done"]
    assert len(model.take_complaints()) == 1


@each_api
async def test_a_conversation_of_format_one_goes_on_without_its_regrouped_thinking(model, project, name):
    stored = json.loads((Path(__file__).parents[1] / "fixtures" / "conversation-v1.json").read_text())
    thinking = [{"type": "thinking", "thinking": "Hm.", "signature": "old"}]
    stored["model"], stored["entries"][1]["thinking"] = name, thinking
    (project / "c.json").write_text(json.dumps(stored))
    async with running(conversation_file=project / "c.json") as runtime:
        assert (await runtime.run("Go on")).state == "done"
    assert (model.requests[0].texts("user"), model.results[0], len(model.results)) == (["Read it", "Go on"], "one", 2)
    again = json.loads((project / "c.json").read_text())
    assert (again["version"], again["entries"][1]["thinking"]) == (2, thinking)


async def test_a_conversation_of_format_two_opens(model, project):
    file = Path(shutil.copy(Path(__file__).parents[1] / "fixtures" / "conversation-v2.json", project))
    async with running(conversation_file=file) as runtime:
        await runtime.run("Go on")
        assert runtime.agent.conversation.usage.total > 5000
    request = model.requests[0]
    assert (request.model, request.body["reasoning_effort"], model.results) == ("stored", "low", ["one"])
    assert "It was read." in request.texts("user")[1]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("anthropic:m", {"max_tokens": 700, "output_config": {"effort": "high"}}),
        ("openai:m", {"max_tokens": 700, "reasoning_effort": "high"}),
        ("openai-responses:m", {"max_output_tokens": 700, "reasoning": {"effort": "high"}}),
    ],
)
async def test_the_output_limit_and_the_effort_are_sent_and_inherited_with_the_model(model, project, name, expected):
    lead = write_workers(
        lead="max_output_tokens: 700\nreasoning_effort: low\nworkers: [same, other]", same="", other=f"model: {name}2"
    )
    model.script = [call("same", task="x"), Reply("Done."), call("other", task="x")]
    async with running(lead, model=name, settings=ModelSettings(reasoning_effort="high")) as runtime:
        await runtime.run("go")
    own, same, _, other = (request.body.items() for request in model.requests[:4])
    assert expected.items() <= own and expected.items() <= same
    assert not any(item in other for item in expected.items())


@each_api
async def test_half_a_surrogate_pair_is_replaced_so_that_the_turn_can_be_stored(model, project, name):
    model.script = [Reply("a\ud83d", [("read_file", '{"path": "b\ud83d"}')])]
    async with running(model=name, conversation_file=project / "c.json") as runtime:
        assert (await runtime.run("go")).state == "done"
    assert (model.requests[-1].texts("assistant"), said(runtime, "error")) == (["a?"], "")
    model.take_complaints()  # the turn has changed, so Anthropic takes it only without its thinking


async def test_a_message_that_no_provider_takes_does_not_spoil_the_conversation(model, project):
    async with running(model="anthropic:m", conversation_file=project / "c.json") as runtime:
        assert [(await runtime.run(message)).state for message in (" ", "caf\udce9")] == ["failed", "done"]
    assert model.requests[-1].texts("user") == ["caf?"]
