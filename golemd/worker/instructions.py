"""A project's AGENTS.md files, which go into the model's instructions."""

import os
from pathlib import Path
from typing import NamedTuple

from golemd.config import ConfigError, read_text_file
from golemd.tools.sandbox import Sandbox

_NAME = "AGENTS.md"
_MAX_CHARACTERS = 32_000  # of each file


class ProjectInstructions(NamedTuple):
    text: str
    files: list[Path]
    problems: list[str]


def read_project_instructions(sandbox: Sandbox) -> ProjectInstructions:
    """Read the file of each folder from the top of the repository down to the sandbox's root."""
    upwards = [sandbox.root, *sandbox.root.parents]
    top = next((folder for folder in upwards if os.path.lexists(folder / ".git")), sandbox.root)
    sections, files, problems = [], [], []
    for path in (folder / _NAME for folder in reversed(upwards[: upwards.index(top) + 1])):
        try:
            text = _read(path, top, sandbox)
        except OSError as error:
            problems.append(f"cannot read {path}: {error.strerror}; the model does not get it")
            continue
        except ConfigError as error:
            problems.append(f"{error}; the model does not get it")
            continue
        if (excess := len(text) - _MAX_CHARACTERS) > 0:
            text = f"{text[:_MAX_CHARACTERS]}\n[{excess} characters left out]"
            problems.append(f"{path} is over {_MAX_CHARACTERS:,} characters, and the model gets only those; shorten it")
        if text:
            sections.append(f'<instructions path="{path}">\n{text}\n</instructions>')
            files.append(path)
    lead = ["Follow the project's instructions. Where they differ, the later file wins."] * bool(sections)
    return ProjectInstructions("\n\n".join(lead + sections), files, problems)


def _read(path: Path, top: Path, sandbox: Sandbox) -> str:
    real = Path(os.path.realpath(path))
    if not real.is_file() or sandbox.hides(real):
        return ""
    # Nobody approves this, so a link in a cloned project must not send one of the user's own files to the provider.
    if not real.is_relative_to(top) or ".git" in real.relative_to(top).parts:
        raise ConfigError(f"{path} links to {real}, which is not one of the project's files; copy that in")
    return read_text_file(path).strip()
