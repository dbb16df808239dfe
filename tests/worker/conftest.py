import importlib
from pathlib import Path

import pytest

from tests.support.sandbox import world

__all__ = ["world"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The current folder of a worker. The SDKs are imported by now, before any clock runs."""
    for provider in ("anthropic", "openai"):
        importlib.import_module(provider)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return Path.cwd()
