"""Which event loop an async tool runs on."""

import asyncio
import types
from pathlib import Path

import pytest
import trio

from golemd.tools import ToolContext, tool
from golemd.tools.approval import Approver
from golemd.tools.call import Call
from golemd.tools.loading import load_tools
from golemd.tools.sandbox import Sandbox

WORK = [
    ("asyncio", "asyncio.sleep(0)"),
    ("asyncio", "asyncio.sleep(0.001)"),
    ("asyncio", "asyncio.to_thread(int)"),
    ("trio", "trio.sleep(0)"),
    ("trio", "trio.sleep(0.001)"),
    ("trio", "trio.to_thread.run_sync(int)"),
    ("trio", "trio.run_process(['true'])"),
]


def tool_from(imports, arguments, work):
    """Return a tool that does its `work` in a helper module, where the guess cannot see it."""
    helper = types.ModuleType("helper")
    vars(helper).update(asyncio=asyncio, trio=trio)
    exec(f"async def work(): await ({work})", vars(helper))
    scope = {"__name__": "tools", "tool": tool, "helper": helper}
    exec(f"{imports}\n@tool({arguments})\nasync def job(): await helper.work()", scope)
    return scope["job"]


async def result_of(made):
    return (await Call(made, {}, ToolContext(Sandbox(Path.cwd()), True)).run(Approver("approve-all", None))).text


@pytest.mark.parametrize(("needed", "work"), WORK)
async def test_the_argument_decides_and_the_wrong_loop_is_an_error_that_names_it(needed, work):
    other = "trio" if needed == "asyncio" else "asyncio"
    assert await result_of(tool_from(f"import {needed}", "", work)) == "Done."
    assert await result_of(tool_from(f"import {other}", f"loop={needed!r}", work)) == "Done."
    for arguments, why in (("", "that was guessed"), (f"loop={other!r}", f'it has loop="{other}"')):
        complaint = await result_of(tool_from(f"import {other}", arguments, work))
        assert complaint.startswith(f"job ran on {other}, since {why}")
        assert complaint.endswith(f'give @tool loop="{needed}"')


async def test_another_error_is_not_blamed_on_the_loop():
    assert (await result_of(tool_from("", "", "len(1)"))).startswith("TypeError: object of type")


def test_a_loop_that_cannot_be_is_refused_at_once():
    with pytest.raises(ValueError, match="loop cannot be 'curio'; use 'trio' or 'asyncio'"):
        tool(loop="curio")
    with pytest.raises(ValueError, match="remove loop='trio'"):
        tool(name="plain", loop="trio")(lambda: None)


def test_the_built_in_tools_name_theirs(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert {each.loop for each in load_tools(tmp_path).tools.values()} == {"trio"}
