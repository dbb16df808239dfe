from typing import Annotated, Literal

import typer

from golemctl.shell import run
from golemctl.shell.functions import init_script


def shell_init(shell: Annotated[Literal["bash", "zsh", "fish"], typer.Argument(help="Your shell.")]) -> None:
    """Print functions, so that typing `claude` runs it under golemd.

    Put eval "$(golemctl shell-init bash)" at the end of ~/.bashrc, and likewise for zsh. For fish, put
    golemctl shell-init fish | source at the end of config.fish.
    """
    print(init_script(shell))


def shell_run(
    command: Annotated[list[str], typer.Argument(metavar="-- CMD...", help="The program and its arguments.")],
    check: Annotated[bool, typer.Option("--check", help="Only say, by status 0 or 3, whether to use golemd.")] = False,
) -> int:
    """Run a program as the functions of `shell-init` do."""
    return run.check(command) if check else run.run(command)
