import typer
from msgspec.structs import asdict

from golemctl.arguments import JsonFlag, SessionName, host_of, takes_prefix
from golemctl.output import INCOMPLETE, print_json, warn
from golemd.client.blocking import connect
from golemd.protocol import messages


@takes_prefix
def last(context: typer.Context, name: SessionName, json: JsonFlag = False) -> None:
    """Print a session's last reply, whole."""
    with connect(host=host_of(context)) as client:
        found = client.request(messages.ReadLast(name), messages.Last, extra_seconds=30)
    session, reply = found.session, found.reply
    if json:
        print_json({"session": session, **asdict(reply)})
        return
    if reply.text:
        print(reply.text, flush=True)
    if reply.incomplete:
        warn(INCOMPLETE.format(name=session.name))
    elif not reply.text:
        warn(f"{session.name} has no reply to show")
    elif session.state in ("working", "blocked"):
        warn(f"{session.name} is {session.state}, so a newer reply may follow")
