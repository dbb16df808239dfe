"""The built-in LLM agent. What is exported here is the library; each name is imported when it is first used."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from golemd.worker.adapters.headless import HeadlessAdapter
    from golemd.worker.definition import WorkerDefinition, WorkerFileError, load_worker
    from golemd.worker.models import ModelSettings
    from golemd.worker.runtime import TurnResult, WorkerRuntime
    from golemd.worker.ui import Panel, UIAdapter

__all__ = [
    "HeadlessAdapter",
    "ModelSettings",
    "Panel",
    "TurnResult",
    "UIAdapter",
    "WorkerDefinition",
    "WorkerFileError",
    "WorkerRuntime",
    "load_worker",
]


def __getattr__(name: str) -> Any:
    for module in ("definition", "ui", "adapters.headless", "runtime") if name in __all__ else ():
        if found := getattr(importlib.import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(name)
