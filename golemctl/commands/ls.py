from golemctl.arguments import JsonFlag
from golemctl.listing import list_sessions


def ls(json: JsonFlag = False) -> None:
    """List sessions, those that need you first."""
    list_sessions(json=json)
