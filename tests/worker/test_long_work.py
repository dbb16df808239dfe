"""Compaction, a server that drops what does not fit, the project's instructions, and the count of tokens."""

import codecs
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golemd.protocol import ui
from golemd.worker import ModelSettings, WorkerDefinition, compaction
from golemd.worker.chat import Chat
from golemd.worker.context import latest_message, size_of
from golemd.worker.conversation import ModelTurn, ToolCall, ToolResult, UserTurn
from tests.support.model import Reply, call
from tests.support.providers.common import count_tokens
from tests.support.worker import each_api, running, said, shown, write_workers

READER = WorkerDefinition(tools=("read_file",))


def words(count, word="word"):
    return " ".join(f"{word}{number % 10}" for number in range(count))


def is_summary_request(request):
    return request.system == compaction.INSTRUCTIONS


def reads(model, steps, summary=None):
    """Have the model read the file `a` that many times, and sum up when it is asked to."""
    script = [call("read_file", path="a")] * steps

    def respond(request):
        if is_summary_request(request):
            return summary or Reply("It read a.")
        return script.pop() if script else Reply("Noted.")

    model.respond = respond


async def enter(runtime, text):
    await Chat(runtime).handle(ui.UserInput(text))


@each_api
@pytest.mark.parametrize("size_from", ["server", "user", "error"])
async def test_a_long_turn_is_compacted_and_keeps_its_task_and_its_recent_steps(model, project, name, size_from):
    (project / "a").write_text(words(300))
    model.context, model.tells_context = 4000, size_from == "server"
    own = ModelSettings(context_tokens=4000 if size_from == "user" else None)
    async with running(READER, model=name, settings=own) as runtime:
        for message in ("The task", "An aside"):
            await runtime.run(message)
        reads(model, 14)
        assert await runtime.run("Now read") == ("Noted.", "done")
    task, latest, summary = model.requests[-1].texts("user")
    assert (task, latest, summary.endswith("It read a."), model.results[-1]) == (
        "The task",
        "Now read",
        True,
        words(300),
    )
    summaries = list(filter(is_summary_request, model.requests))
    assert "An aside" in summaries[0].turns[0][1] and "It read a." in summaries[1].turns[0][1]
    assert said(runtime, "notice").count("Compacted from about") == len(summaries) <= 4
    assert (model.overflows == 0) == (size_from != "error")
    assert "It read a." not in said(runtime, "assistant")


@each_api
async def test_compact_on_request_is_stored(model, project, name):
    async with running(model=name, conversation_file=project / "c.json") as runtime:
        await enter(runtime, "/compact")
        assert "nothing to compact" in said(runtime, "notice")
        for message in ("The task", "two", "three", "four"):
            await runtime.run(message)
        model.script = [Reply("Two and three.")]
        await enter(runtime, "/compact")
    async with running(model=name, conversation_file=project / "c.json") as runtime:
        await runtime.run("five")
    task, summary, *recent = model.requests[-1].texts("user")
    assert (task, summary.endswith("Two and three."), recent) == ("The task", True, ["four", "five"])


async def test_a_compaction_that_fails_or_is_interrupted_loses_nothing(model, project, nursery):
    async def interrupt():
        await model.until(model.hanging)
        runtime.interrupt()

    async with running() as runtime:
        for message in "abcd":
            await runtime.run(message)
        model.script = [Reply("down", status=500), Reply("Half a summary", ending="never")]
        nursery.start_soon(interrupt)
        assert [(await runtime.compact()).state for _ in range(2)] == ["failed", "interrupted"]
        await runtime.run("e")
    assert (model.requests[-1].texts("user"), model.requests[-1].texts("assistant")) == (list("abcde"), ["Noted."] * 4)


@pytest.mark.parametrize("summary", [Reply(""), Reply("No.", stop="refusal"), Reply(words(5000), stop="limit")])
async def test_work_goes_on_whatever_the_model_gives_for_a_summary(model, project, summary):
    (project / "a").write_text(words(300))
    model.context, model.tells_context = 4000, True
    reads(model, 8, summary)
    async with running(READER) as runtime:
        assert (await runtime.run("go")).state == "done"
    assert ("excerpts follow" if summary.stop == "limit" else "excerpts stand in") in said(runtime, "notice")
    assert "left out to fit the context" in model.requests[-1].texts("user")[1]


@each_api
async def test_one_result_that_is_larger_than_the_context_is_shortened_with_a_mark(model, project, name):
    (project / "a").write_text("\n".join([words(10)] * 600))
    model.context = 3000
    reads(model, 1)
    async with running(READER, model=name) as runtime:
        assert (await runtime.run("go")).state == "done"
    assert "characters left out to fit the context" in model.results[0] and "shortened 1" in said(runtime, "notice")


@each_api
@pytest.mark.parametrize("size", [1600, 4000], ids=["just", "far"])
async def test_a_message_that_is_too_long_is_refused_and_costs_no_history(model, project, name, size):
    earlier = [words(400, "task"), "b", "c", "unanswered"]
    model.context, model.script = 3000, [Reply("Noted.")] * 3 + [Reply("down", status=500)]
    async with running(READER, model=name) as runtime:
        for message in earlier:
            await runtime.run(message)
        assert "that message is too long" in (await runtime.run(words(size))).text
        await runtime.run("d")
        assert model.requests[-1].texts("user") == [*earlier, "d"]
        model.context = 20_000
        await runtime.run(words(size))
    assert model.requests[-1].texts("user") == [*earlier, "d", words(size)]


@pytest.mark.parametrize(
    "error",
    [
        "'max_tokens' is too large: 30000. This model's maximum context length is 32768 tokens",
        "This model's maximum context length is 32768 tokens. However, you requested 33000 tokens "
        "(3000 in the messages, 30000 in the completion).",
    ],
)
async def test_an_output_limit_that_fills_the_context_is_named_and_nothing_is_compacted(model, project, error):
    async with running() as runtime:
        for message in "abcd":
            await runtime.run(message)
        model.script = [Reply(error, status=400)]
        assert "lower it with /set max_output_tokens" in (await runtime.run("e")).text
    assert not any(map(is_summary_request, model.requests))


def test_an_earlier_summary_and_the_users_words_reach_the_next_summary_whole():
    entries = [UserTurn(words(1500, "fact"), "summary"), UserTurn(words(500, "wish"))]
    for number in range(80):
        entries += [ModelTurn("", [ToolCall(str(number), "read")]), ToolResult(str(number), words(500))]
    record = compaction.transcript(entries, 40_000)
    assert (entries[0].text in record, entries[1].text in record, record.count("Result: ")) == (True, True, 80)
    assert len(record) <= 40_000


async def test_a_summary_is_asked_for_again_if_the_server_dropped_part_of_its_request(model, project):
    async with running(READER, model="openai:ollama") as runtime:
        for _ in range(6):
            await runtime.run(words(900))
        model.context = 2048
        await runtime.compact()
    assert [request.counted == request.tokens for request in filter(is_summary_request, model.requests)] == [
        False,
        True,
    ]


@pytest.mark.parametrize(("name", "stop"), [("anthropic:m", "model_context_window_exceeded"), ("openai:m", "limit")])
async def test_a_context_that_fills_up_during_a_reply_is_compacted_and_the_reply_asked_again(
    model, project, name, stop
):
    model.context, model.tells_context = 4000, True
    async with running(READER, model=name) as runtime:
        for message in ("The task", words(1300), "three"):
            await runtime.run(message)
        model.script = [Reply(words(650), stop=stop), Reply("A summary."), Reply("Whole.")]
        assert await runtime.run("four") == ("Whole.", "done")
    assert words(650) not in model.requests[-1].texts("assistant")


async def test_a_sub_worker_compacts_too(model, project):
    (project / "a").write_text(words(300))
    model.context, model.tells_context = 4000, True
    reads(model, 8)
    script, helper = [call("helper", task="Read"), Reply("Done.")], model.respond
    model.respond = lambda request: script.pop(0) if "I am lead." in request.system else helper(request)
    async with running(write_workers(lead="workers: [helper]", helper="")) as runtime:
        await runtime.run("go")
    assert model.results == ["Noted."] and "helper: Compacted" in said(runtime, "notice")


@pytest.mark.parametrize("sizes", [[300] * 5, [3000], [800, 2, 300, 2]], ids=["growing", "at-once", "uneven"])
async def test_a_server_that_silently_drops_the_start_is_noticed_at_once(model, project, sizes):
    model.context = 2048
    async with running(READER, model="openai:ollama") as runtime:
        for size in sizes:
            text, state = await runtime.run(words(size))
            if state == "failed" or model.requests[-1].counted < model.requests[-1].tokens:
                break
        assert model.requests[-1].counted < model.requests[-1].tokens
        assert (state, "OLLAMA_CONTEXT_LENGTH" in text) == ("failed", True)
        assert (await runtime.run("go on all the same")).state == "done"
        assert said(runtime, "error").count("OLLAMA_CONTEXT_LENGTH") == 2
        await enter(runtime, "/set context_tokens 2048")
        await runtime.run("and now")
    assert model.requests[-1].counted == model.requests[-1].tokens


async def test_no_call_runs_on_a_conversation_that_was_first_cut_short(model, project):
    model.context, model.script = 2048, [call("write_file", path="ran", content="")]
    async with running(model="openai:ollama") as runtime:
        await runtime.run(words(3000))
    assert not (project / "ran").exists()


@pytest.mark.parametrize("counted", [None, 10])
async def test_a_server_that_reads_all_or_makes_its_usage_up_is_not_accused(model, project, counted):
    def respond(request):
        # As a server would that strips earlier reasoning, and has one token for a word of Hindi.
        texts = [re.sub("<think>.*</think>", "", turn[1]).replace("कितनी किताबें", "a b") for turn in request.turns]
        request.counted = counted or count_tokens(request.system, texts)
        return Reply(f"<think>{words(900)}</think>Noted.")

    model.respond = respond
    async with running(model="openai:deepseek") as runtime:
        for message in ("कितनी किताबें " * 900, words(3000), "=" * 40_000, " " * 9000 + "x", "漢字" * 3000, "a"):
            assert (await runtime.run(message)).state == "done"


async def test_tokens_are_counted_with_the_sub_workers_and_outlast_a_restart(model, project):
    lead = write_workers(lead="workers: [helper]", helper="model: anthropic:m")
    replies = [call("helper", task="x"), Reply("Helped."), Reply("Done.")]
    model.script = list(replies)
    async with running(lead, conversation_file=project / "c.json") as runtime:
        await runtime.run("go")
    used = [r.counted + count_tokens(reply.text, reply.calls) for r, reply in zip(model.requests, replies, strict=True)]
    async with running(lead, conversation_file=project / "c.json") as runtime:
        status = shown(runtime, ui.WorkerStatus)[-1]
        assert (status.tokens, status.delegated_tokens) == (sum(used), used[1])
        await enter(runtime, "/status")
        assert f"{sum(used):,} tokens" in said(runtime, "result")
        await enter(runtime, "/clear")
        assert shown(runtime, ui.WorkerStatus)[-1].tokens == 0


async def test_set_changes_a_setting_for_good_and_names_a_mistake(model, project):
    own = ModelSettings(reasoning_effort="low")
    async with running(conversation_file=project / "c.json", settings=own) as runtime:
        for words in ("max_output_tokens 900", "reasoning_effort default", "effort low", "context_tokens 0", "x"):
            await enter(runtime, f"/set {words}")
    for hint in ("did you mean 'reasoning_effort'", "context_tokens cannot be '0'", "give a name and a value"):
        assert hint in said(runtime, "error")
    async with running(conversation_file=project / "c.json", settings=own) as runtime:
        await runtime.run("go")
    assert (model.requests[0].body["max_tokens"], "reasoning_effort" in model.requests[0].body) == (900, False)


async def test_agents_md_is_read_from_the_top_of_the_repository_down_and_again_each_turn(model, project):
    for folder in (".git", "app", "other"):
        (project / folder).mkdir()
    Path("../AGENTS.md").write_text("Outside")
    Path("other/AGENTS.md").write_text("Beside")
    Path("AGENTS.md").write_bytes(codecs.BOM_UTF8 + b"Top\r\nrule\r\n")
    async with running(model="anthropic:m", folder=project / "app") as runtime:
        await runtime.run("one")
        Path("app/AGENTS.md").write_text("Inner " + "x" * 40_000)
        await runtime.run("two")
        await runtime.run("three")
    first, second, _ = (request.system for request in model.requests)
    assert ">\nTop\nrule\n<" in first and "Inner" not in first
    assert second.index("Top") < second.index("Inner") and "8006 characters left out" in second
    assert ("Outside" in second, "Beside" in second, said(runtime, "error").count("shorten it")) == (False, False, 1)


@pytest.mark.parametrize(("target", "is_read"), [("CLAUDE.md", True), ("../private", False), (".git/config", False)])
async def test_agents_md_may_link_only_to_a_file_of_the_project(model, project, target, is_read):
    Path(".git").mkdir()
    Path(target).write_text("Its content")
    Path("AGENTS.md").symlink_to(target)
    async with running() as runtime:
        await runtime.run("go")
    assert ("Its content" in model.requests[0].system, "links to" in said(runtime, "error")) == (is_read, not is_read)


async def test_a_hidden_agents_md_is_not_read(model, project):
    Path("AGENTS.md").write_text("Its content")
    async with running(WorkerDefinition(hidden=("AGENTS.md",))) as runtime:
        await runtime.run("go")
    assert "Its content" not in model.requests[0].system


_texts = st.integers(1, 3000).map(lambda size: "é x" * size)
_steps = st.one_of(_texts.map(lambda text: ("user", text)), st.tuples(_texts, st.lists(_texts, max_size=3)))


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(_steps, min_size=1, max_size=12), st.integers(10_000, 60_000))
def test_a_plan_keeps_the_latest_message_whole_and_each_call_with_its_result_and_fits(steps, room):
    entries = [UserTurn("The task")]
    for number, (text, more) in enumerate(steps):
        if text == "user":
            entries.append(UserTurn(more))
            continue
        calls = [ToolCall(f"{number}-{index}", "write", f'{{"text": "{text}"}}') for index in range(len(more))]
        entries += [ModelTurn(text, calls), *(ToolResult(c.id, t) for c, t in zip(calls, more, strict=True))]
    plan = compaction.make_plan(entries, room)
    kept, latest = plan.entries("Summary") if plan else entries, latest_message(entries)
    calls = [call for entry in kept if isinstance(entry, ModelTurn) for call in entry.calls]
    assert [call.id for call in calls] == [entry.call_id for entry in kept if isinstance(entry, ToolResult)]
    assert all(call.parsed() for call in calls)
    assert (kept[0], latest_message(kept)) == (entries[0], latest)
    assert size_of(kept) - size_of(latest) <= room * 0.8
