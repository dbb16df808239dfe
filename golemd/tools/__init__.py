"""Tools for workers and for `golemctl tool`. A tool file needs only what is exported here."""

from golemd.tools.definition import Preview, Tool, ToolContext, tool
from golemd.tools.errors import ToolError

__all__ = ["Preview", "Tool", "ToolContext", "ToolError", "tool"]
