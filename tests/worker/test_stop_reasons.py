"""Each way in which a reply can end has its own outcome and words, and leaves a conversation that goes on."""

import pytest
import trio

from golemd.protocol import ui
from golemd.worker import ModelSettings, dialogue
from tests.support.model import Reply, call
from tests.support.providers.common import count_tokens
from tests.support.worker import APIS, each_api, running, said, shown

WRITE = [("write_file", {"path": "ran", "content": "x"})]
CUT_OFF = Reply("Writing.", [*WRITE, ("write_file", '{"path": "big", "content": "one, tw')], stop="limit")
OPENAI = APIS[1:]


@each_api
async def test_a_call_that_is_cut_off_is_told_to_the_model_once_and_then_to_the_user(model, project, name):
    model.respond = lambda _: CUT_OFF
    async with running(model=name) as runtime:
        text, state = await runtime.run("go")
        assert (state, len(model.requests), "/set max_output_tokens" in text) == ("failed", 2, True)
        assert all("cut off at the output limit" in result for result in model.results)
        model.script, model.respond = [CUT_OFF, Reply(calls=WRITE), Reply("Done.")], lambda _: model.script.pop(0)
        assert not (project / "ran").exists()
        assert await runtime.run("smaller, then") == ("Done.", "done")
    assert (project / "ran").exists()


async def test_a_call_that_is_cut_off_before_its_arguments_does_not_run_with_none(model, project):
    model.script = [Reply(calls=[("run_tests", "")], stop="limit")]
    async with running() as runtime:
        await runtime.run("go")
    assert "cut off" in model.results[0]


async def test_a_cut_that_the_server_reports_as_complete_is_known_by_its_length(model, project):
    model.script = [Reply(CUT_OFF.text, CUT_OFF.calls)]
    async with running(settings=ModelSettings(count_tokens(CUT_OFF.text, CUT_OFF.calls))) as runtime:
        await runtime.run("go")
    assert "cut off" in model.results[0]


@pytest.mark.parametrize(
    ("name", "reply", "words", "kept"),
    [
        *((name, Reply("Half", stop="limit"), "cut off at the output limit", ["Half"]) for name in APIS),
        *((name, Reply(stop="limit"), "used up before any reply", []) for name in APIS),
        *((name, Reply("I won't.", stop="refusal"), "refused the request", ["I won't."]) for name in OPENAI),
        *((name, Reply("Half", WRITE, stop="filter"), "content filter", []) for name in OPENAI),
        ("anthropic:m", Reply("Output blocked by content filtering policy", status=400), "stopped the reply", []),
        ("openai:m", Reply("Half", WRITE, stop="content_filter: RECITATION"), "content filter", []),
        *((name, Reply("Half", WRITE, stop="brand_new"), "for the reason 'brand_new'", ["Half"]) for name in APIS),
    ],
)
async def test_a_reply_that_ends_badly_runs_nothing_and_says_why(model, project, name, reply, words, kept):
    model.script = [reply]
    async with running(model=name) as runtime:
        text, state = await runtime.run("one")
        assert (state, words in text, shown(runtime, ui.WorkerStatus)[-1].error) == ("failed", True, text)
        assert (await runtime.run("two")).state == "done"
    assert (model.requests[-1].texts("user"), model.requests[-1].texts("assistant")) == (["one", "two"], kept)
    assert not (project / "ran").exists()


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        ("anthropic:m", Reply("Half", WRITE, stop="refusal")),
        ("openai-responses:m", Reply("flagged", status=400, code="invalid_prompt")),
        ("openai:m", Reply("filtered", status=400, code="content_filter")),
        ("openai:m", Reply("Content Exists Risk", status=400)),
        ("openai:m", Reply("That model requires moderation. Your input was flagged for that.", status=403)),
    ],
)
async def test_what_a_provider_refuses_leaves_the_conversation_or_it_would_refuse_for_ever(
    model, project, name, refusal
):
    (project / "a").write_text("poison")
    model.respond = lambda request: (
        refusal
        if "poison" in str(request.turns)
        else call("read_file", path="a")
        if request.turns[-1] == ("user", "read")
        else Reply("Noted.")
    )
    async with running(model=name) as runtime:
        await runtime.run("hello")
        assert "goes on without the last message" in (await runtime.run("poison")).text
        assert "goes on without the last tool result" in (await runtime.run("read")).text
        assert (await runtime.run("again")).state == "done"
    assert (model.requests[-1].texts("user"), "withheld" in model.results[0]) == (["hello", "read", "again"], True)
    assert not (project / "ran").exists()


async def test_a_paused_turn_goes_back_as_it_is_and_is_one_reply(model, project):
    model.script = [Reply("Searching. ", stop="pause_turn"), Reply(stop="pause_turn"), Reply("Found.")]
    async with running(model="anthropic:m") as runtime:
        assert await runtime.run("go") == ("Searching. Found.", "done")
        assert (await runtime.run("thanks")).state == "done"
    assert model.requests[1].body["messages"][-1]["content"][-1]["input"] == {"q": "x"}


@pytest.mark.parametrize(
    ("name", "overloaded"),
    [
        *((name, Reply("Half", WRITE, ending="overloaded")) for name in APIS),
        ("openai:m", Reply("Half", WRITE, stop="insufficient_system_resource")),
    ],
)
async def test_an_overload_in_mid_stream_starts_the_reply_again_a_few_times(
    model, project, monkeypatch, name, overloaded
):
    monkeypatch.setattr(dialogue, "RETRY_SECONDS", (0, 0))
    model.script = [overloaded] * 5
    async with running(model=name) as runtime:
        text, state = await runtime.run("one")
        assert (state, "overloaded" in text, len(model.requests)) == ("failed", True, 3)
        assert await runtime.run("two") == ("Noted.", "done")
    assert (model.requests[-1].texts("assistant"), (project / "ran").exists()) == ([], False)
    assert said(runtime, "assistant").count("not part of the conversation") == 5
    assert said(runtime, "notice").count("Starting the reply again") == 4


async def test_the_wait_after_an_overload_can_be_interrupted(model, project, monkeypatch, nursery):
    async def interrupt():
        while "Starting the reply again" not in said(runtime, "notice"):
            await trio.sleep(0.01)
        runtime.interrupt()

    monkeypatch.setattr(dialogue, "RETRY_SECONDS", (3600,))
    model.script = [Reply(ending="overloaded")]
    async with running() as runtime:
        nursery.start_soon(interrupt)
        assert (await runtime.run("go")).state == "interrupted"
