"""Finding tools: the built-in ones, the user's, and those of a trusted project."""

import contextlib
import sys
import traceback
import types
from dataclasses import dataclass, field
from pathlib import Path

from golemd import paths
from golemd.protocol.ui import ToolInfo
from golemd.storage import StorageError
from golemd.tools import trust
from golemd.tools.builtin import files, git, shell
from golemd.tools.definition import Tool


@dataclass
class Toolbox:
    tools: dict[str, Tool] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # one line for each thing that was left out

    @property
    def manual(self) -> list[ToolInfo]:
        return [tool.info for tool in self.tools.values() if tool.mode != "llm"]

    def add_module(self, module: types.ModuleType) -> None:
        for found in vars(module).values():
            if isinstance(found, Tool) and self.tools.setdefault(found.name, found) is not found:
                self.problems.append(f"{module.__file__}: there is a tool named {found.name} already; rename this one")


def load_tools(folder: Path) -> Toolbox:
    """Load the built-in, user and project tools for `folder`. This runs the tool files."""
    toolbox = Toolbox()
    for module in (files, shell, git):
        toolbox.add_module(module)
    project = trust.project_tools_folder(folder)
    for place in filter(None, (paths.config_home() / "golemd" / "tools", project)):
        try:
            sources = trust.read_sources(place)
            if place is project and sources and (reason := trust.why_untrusted(place, sources)):
                toolbox.problems.append(f"the tools in {place} {reason}; read them, then run `golemctl trust`")
                continue
        except (OSError, StorageError) as error:
            toolbox.problems.append(f"the tools in {place} were left out: {error}")
            continue
        for path, source in sources.items():
            _run_file(toolbox, path, source)
    return toolbox


def _run_file(toolbox: Toolbox, path: Path, source: bytes) -> None:
    """Run `source`, the very bytes that were checked for trust, and add its tools to `toolbox`."""
    module = types.ModuleType(f"golemd_tool_{len(sys.modules)}_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        with contextlib.redirect_stdout(sys.stderr):
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:  # noqa: BLE001 (one broken file must not cost the other tools)
        lines = [n for frame, n in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        toolbox.problems.append(f"{path}:{line}: {type(error).__name__}: {error}; its tools were left out")
    else:
        toolbox.add_module(module)
