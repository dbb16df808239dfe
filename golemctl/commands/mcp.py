import typer

from golemctl.arguments import host_of
from golemctl.output import CommandError


def mcp(context: typer.Context) -> None:
    """Serve the Model Context Protocol on standard input and output."""
    try:
        from golemctl.mcp_server import serve
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != "mcp":
            raise
        raise CommandError(
            "the MCP server is an optional extra; install golemd again from its clone, with '.[mcp]' in place of '.', "
            "as in `uv tool install '.[mcp]'`"
        ) from None
    serve(host_of(context))
