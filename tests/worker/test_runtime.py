import re
import stat
import threading

import msgspec
import pytest
import trio

from golemd.protocol import ui
from golemd.tools import tool
from golemd.worker.chat import Chat
from tests.support.deploy_tool import deploy
from tests.support.model import Reply, call
from tests.support.system import PATIENCE
from tests.support.worker import each_api, running, said, shown, write_workers


@each_api
async def test_a_turn_streams_calls_tools_and_is_remembered(model, project, name):
    (project / "a.txt").write_text("one\n")
    model.script = [Reply("Let me see.", [("read_file", {"path": "a.txt"}), ("list_files", "")]), Reply("It says one.")]
    async with running(model=name) as runtime:
        assert await runtime.run("Read it") == ("It says one.", "done")
        await runtime.run("Thanks")
    assert (model.results, model.requests[-1].texts("user")) == (["one\n", "a.txt"], ["Read it", "Thanks"])
    assert [message.text for message in shown(runtime, ui.ChatMessage)][:3] == ["Let m", "e see.", ""]


@each_api
@pytest.mark.parametrize(
    ("replies", "complaint"),
    [
        ([Reply("bad key", status=401)], "_API_KEY"),
        ([Reply("slow down", status=429)], "rate limiting this key (429: slow down)"),
        ([Reply("no money", status=429, code="insufficient_quota")], "no credit left"),
        ([Reply("Overloaded", status=529)], "is overloaded (529"),
        ([Reply("max_tokens: 9 > 8", status=400)], "/set max_output_tokens"),
        ([Reply("half", [("shell", {"command": "touch ran"})], ending="dropped")], "was dropped"),
        ([call("list_files")] * 3, "iteration limit of 3"),
        ([Reply("")], "empty reply"),
    ],
    ids=["401", "429", "credit", "529", "setting", "dropped", "limit", "empty"],
)
async def test_a_failure_is_explained_and_keeps_the_conversation(model, project, name, replies, complaint):
    model.script = [Reply("Hello."), *replies]
    async with running(model=name, max_steps=3) as runtime:
        await runtime.run("one")
        text, state = await runtime.run("two")
        assert (state, complaint in text, shown(runtime, ui.WorkerStatus)[-1].error) == ("failed", True, text)
        assert (await runtime.run("three")).state == "done"
    assert model.requests[-1].texts("user") == ["one", "two", "three"]
    assert not (project / "ran").exists()


@each_api
async def test_a_missing_key_and_a_server_that_is_down(model, project, name, monkeypatch):
    variable = re.split("[:-]", name)[0].upper() + "_API_KEY"
    monkeypatch.delenv(variable)
    async with running(model=name) as runtime:
        assert f"{variable} is not set" in (await runtime.run("one")).text
        monkeypatch.setenv(variable, "dummy")
        model.__exit__()
        assert "_BASE_URL" in (await runtime.run("two")).text


@each_api
async def test_bad_calls_are_told_to_the_model_and_a_manual_tool_is_never_its_own(model, project, name):
    calls = [("read_file", '{"path": '), ("read_file", {"pth": "a"}), ("nope", {}), ("deploy", {"env": "staging"})]
    model.script = [Reply(calls=calls)]
    async with running(model=name, tools=[deploy], approval="approve-all") as runtime:
        assert (await runtime.run("go")).state == "done"
    for result, expected in zip(
        model.results, ["malformed", "no field 'pth'", "no tool nope", "manual tool"], strict=True
    ):
        assert expected in result
    assert {"deploy", "git_push"}.isdisjoint(model.requests[0].tools) and "run_tests" in model.requests[0].tools
    assert not (project / "deployed").exists()


@pytest.mark.parametrize(
    ("mode", "decision", "asked", "written"),
    [
        ("interactive", "yes", 3, True),
        ("interactive", "no", 3, False),
        ("interactive", "remember", 2, True),
        ("interactive", "whatever", 3, False),
        ("approve-all", "no", 0, True),
        ("deny-all", "yes", 0, False),
    ],
)
async def test_approval(model, project, mode, decision, asked, written):
    model.script = [call("write_file", path=path, content="x\n") for path in "aab"]
    async with running(approve=lambda _: decision, approval=mode) as runtime:
        await runtime.run("go")
    requests = shown(runtime, ui.ApprovalRequest)
    assert (len(requests), (project / "b").exists()) == (asked, written)
    assert all("+x\n" in request.diff.text for request in requests[:1])


async def test_a_file_that_changes_under_its_diff_is_asked_about_again(model, project):
    def approve(request):
        (project / "a").write_text("precious\n")
        return "no" if "-precious" in request.diff.text else "yes"

    model.script = [call("write_file", path="a", content="x\n")]
    async with running(approve=approve) as runtime:
        await runtime.run("go")
    assert ["-precious" in request.diff.text for request in shown(runtime, ui.ApprovalRequest)] == [False, True]
    assert (project / "a").read_text() == "precious\n"


async def test_sub_workers_run_side_by_side_afresh_with_no_more_rights_and_their_approvals_queue(model, project):
    (project / "docs").mkdir()
    lead = write_workers(
        lead="tools: [write_file, read_file]\nworkers: [helper]", helper="tools: [write_file, shell]\nsandbox: docs"
    )
    together = threading.Barrier(2)

    def respond(request):
        task = request.texts("user")[0]
        if request.texts("result"):
            return Reply(f"did {task}")
        if "I am lead." in request.system:
            return Reply(calls=[("helper", {"task": "a"}), ("helper", {"task": "b"})])
        writes = [("write_file", {"path": path, "content": ""}) for path in (task, "../out")]
        return Reply(calls=[*writes, ("shell", {"command": "true"})], barrier=together)

    model.respond = respond
    async with running(lead) as runtime:
        await runtime.run("go")
    assert model.results == ["did a", "did b"]
    helper = model.requests[-2]
    assert (list(helper.tools), len(helper.texts("user"))) == (["write_file"], 1)
    assert "outside the sandbox" in helper.texts("result")[1] and "no tool shell" in helper.texts("result")[2]
    assert sorted(path.name for path in (project / "docs").iterdir()) == ["a", "b"]
    turns = [type(event) for event in shown(runtime, ui.ApprovalRequest | ui.RequestClosed)]
    assert turns == [ui.ApprovalRequest, ui.RequestClosed] * 2


async def test_delegation_stops_at_depth_five(model, project):
    root = write_workers(**{f"w{depth}": f"workers: [w{depth + 1}]" for depth in range(6)}, w6="")
    model.respond = lambda request: (
        Reply(request.texts("result")[0]) if request.texts("result") else call([*request.tools][-1], task="x")
    )
    async with running(root) as runtime:
        assert "w6 was refused: delegation is limited to a depth of 5" in (await runtime.run("go")).text


@each_api
async def test_an_interrupt_closes_the_stream_of_a_sub_worker(model, project, name, nursery):
    async def interrupt():
        await model.until(model.hanging)
        runtime.ui.deliver(ui.InterruptRequest())

    model.script = [Reply("Asking.", [("helper", {"task": "x"})]), Reply("Well", ending="never")]
    async with running(write_workers(lead="workers: [helper]", helper=""), model=name) as runtime:
        nursery.start_soon(interrupt)
        assert await runtime.run("go") == ("[Interrupted]", "interrupted")
        await model.until(model.hung_up)
        await runtime.run("again")
    assert model.results == ["[Interrupted]"]


async def test_an_interrupt_ends_a_command_and_all_its_children(model, project, nursery):
    await trio.run_process(["mkfifo", "held"])

    async def interrupt_once_it_runs():
        async with await trio.open_file("held") as held:
            runtime.interrupt()
            await held.read()  # until nobody has it open

    model.script = [Reply(calls=[("shell", {"command": "setsid sleep 600 >held & wait"}), ("list_files", {})])]
    async with running() as runtime, trio.open_nursery() as tasks:
        tasks.start_soon(interrupt_once_it_runs)
        await runtime.run("go")
        await runtime.run("again")
    assert model.results == ["[Interrupted]"] * 2


@pytest.mark.parametrize("name", ["plain", "blocking"])
async def test_a_function_that_cannot_be_cancelled_is_abandoned_and_said_to_be(model, project, name):
    release, token = threading.Event(), trio.lowlevel.current_trio_token()

    def stick():
        token.run_sync_soon(runtime.interrupt)
        release.wait(PATIENCE)

    @tool
    def plain():
        stick()

    @tool
    async def blocking():
        import asyncio

        await asyncio.sleep(0)
        stick()

    model.script = [call(name)]
    async with running(tools=[plain, blocking]) as runtime:
        await runtime.run("go")
        await runtime.run("again")
    release.set()
    last = shown(runtime, ui.TaskProgress)[-1]
    assert (last.state, "may still be running" in last.detail, model.results) == ("abandoned", True, [last.detail])


async def test_a_stored_conversation_goes_on_privately(model, project):
    file = project / "state" / "c.json"
    async with running(conversation_file=file) as runtime:
        await runtime.run("one")
    async with running(conversation_file=file) as runtime:
        await runtime.run("two")
    assert model.requests[-1].turns == [("user", "one"), ("assistant", "Noted."), ("user", "two")]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("content", "kept_as"), [('{"version": 99}', "c.json"), ('{"version": 1, "ent', "c.json.corrupt")]
)
async def test_a_newer_or_damaged_conversation_is_never_overwritten(model, project, content, kept_as):
    (project / "c.json").write_text(content)
    async with running(conversation_file=project / "c.json") as runtime:
        await runtime.run("one")
    assert (project / kept_as).read_text() == content
    assert "this is a new conversation" in shown(runtime, ui.ChatMessage)[0].text


async def test_the_model_hears_of_a_manual_tool_and_an_agent_cannot_run_one(model, project):
    async with running(tools=[deploy]) as runtime:
        refused = await runtime.ui.call_tool(ui.ToolRequest("deploy", {"env": "staging"}, "given", "agent"))
        assert (refused.state, (project / "deployed").exists()) == ("denied", False)
        outcome = await runtime.ui.call_tool(ui.ToolRequest("deploy", {"env": "staging"}))
        await runtime.run("and?")
    assert msgspec.json.decode(outcome.text)["env"] == "staging"
    assert outcome.text in model.requests[0].texts("user")[0]


@pytest.mark.parametrize("sandbox", ["{}", "{writable: [../build], hidden: [.evn], network: false}"])
async def test_a_worker_says_at_its_start_what_its_file_allows_beyond_the_default(model, project, sandbox):
    async with running(write_workers(w=f"sandbox: {sandbox}")) as runtime:
        for text in ("/status", "hello", "/exit"):
            runtime.ui.deliver(ui.UserInput(text))
        await Chat(runtime).run()
    found = [f"may also write {project.parent / 'build'}" in said(runtime, role) for role in ("notice", "result")]
    found += [".evn, which does not exist" in said(runtime, "error"), "no network" in model.requests[0].system]
    assert found == [sandbox != "{}"] * 4


async def test_a_manual_tool_keeps_its_short_name_though_a_command_has_it(model, project):
    @tool(mode="manual")
    def compact():
        return "the database is compacted"

    async with running(tools=[compact]) as runtime:
        await Chat(runtime).handle(ui.UserInput("/compact"))
    assert shown(runtime, ui.TaskProgress)[-1].detail == "the database is compacted"
