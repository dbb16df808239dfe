"""The requests about what a session has said and changed."""

from golemd.protocol import messages
from golemd.server.context import Context
from golemd.supervisor.sharing import sharers


async def read_last(context: Context, request: messages.ReadLast) -> messages.Last:
    session = context.registry.find(request.session)
    reply = await session.recap.last()
    return messages.Last(session.info(), reply)


async def read_diff(context: Context, request: messages.ReadDiff) -> messages.Patch:
    session = context.registry.find(request.session)
    text, is_whole = await session.work_tree.diff(session.name, request.stat_columns, request.colours)
    names = [other.name for other in sharers(session, context.registry.sessions.values())]
    return messages.Patch(session.info(), text, not is_whole, names)
