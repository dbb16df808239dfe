"""The requests that manage the user's attention: what has been seen, what is muted, and where a session is shown."""

import time

from golemd.errors import SessionError
from golemd.protocol import messages
from golemd.protocol.model import FOREVER
from golemd.server.context import Context
from golemd.sessions.session import Session
from golemd.supervisor.places import places_of


async def mark_seen(context: Context, request: messages.MarkSeen) -> messages.Sessions:
    sessions = _chosen(context, request.session)
    for session in sessions:
        session.note_attention()
    await context.registry.flush_keeper()
    return messages.Sessions([session.info() for session in sessions])


async def mute(context: Context, request: messages.Mute) -> messages.Sessions:
    sessions, mutes = _chosen(context, request.session), context.registry.mutes
    agent = context.origin("mute").agent
    if agent and (request.session is None or sessions[0].record.started_by != agent):
        raise SessionError("an agent mutes only sessions that it started; leave the others to the user", "refused")
    until = min(time.time() + (request.seconds or FOREVER), FOREVER)
    await mutes.change(mutes.table.muting(request.session and sessions[0].id, until))
    return messages.Sessions([session.info() for session in sessions])


async def unmute(context: Context, request: messages.Unmute) -> messages.Sessions:
    sessions, mutes = _chosen(context, request.session), context.registry.mutes
    await mutes.change(mutes.table.unmuting(request.session and sessions[0].id))
    return messages.Sessions([session.info() for session in sessions])


async def find_places(context: Context, request: messages.FindPlaces) -> messages.Places:
    session = context.registry.find(request.session)
    return messages.Places(session.info(), places_of(session, context.registry.sessions))


def _chosen(context: Context, name: str | None) -> list[Session]:
    return context.registry.by_urgency() if name is None else [context.registry.find(name)]
