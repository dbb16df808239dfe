"""A tool file, as a user would write it."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from golemd.tools import tool


class Deploy(msgspec.Struct):
    env: Annotated[Literal["staging", "production"], msgspec.Meta(description="Where to")]
    version: str | None = None
    dry_run: bool = False
    offset: int = 0


@tool(mode="manual", label="Deploy", category="Operations", needs_approval=lambda a: a.env == "production")
def deploy(args: Deploy) -> dict:
    """Deploy the application."""
    Path("deployed").write_text(args.env)
    return msgspec.structs.asdict(args)
