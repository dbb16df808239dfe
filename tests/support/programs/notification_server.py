"""A notification server that prints each call as a line of JSON. Its arguments are its capabilities.

Each line of its input, a JSON list of a signal's name, a notification's id and a string, is sent as that signal.
"""

import asyncio
import itertools
import json
import os
import sys
import typing

# Importing dbus-next needs this name, which Python 3.15 removed.
vars(typing).setdefault("no_type_check_decorator", lambda decorator: decorator)

from dbus_next import Message, MessageType  # noqa: E402
from dbus_next.aio import MessageBus  # noqa: E402

ids = itertools.count(1)


def handle(message):
    if message.message_type != MessageType.METHOD_CALL:
        return None
    if message.member == "Notify":
        _, replaces, _, summary, body, actions, hints, expiry = message.body
        shown = {"id": replaces or next(ids), "summary": summary, "body": body, "actions": actions}
        shown |= {"silent": "suppress-sound" in hints, "expiry": expiry}
        print(json.dumps({"call": "notify", "urgency": hints["urgency"].value, **shown}), flush=True)
        return Message.new_method_return(message, "u", [shown["id"]])
    if message.member == "GetServerInformation":
        return Message.new_method_return(message, "ssss", ["test server", "", "1", "1.2"])
    if message.member == "GetCapabilities":
        return Message.new_method_return(message, "as", [["actions", "body", *sys.argv[1:]]])
    if message.member == "CloseNotification":
        print(json.dumps({"call": "close", "id": message.body[0]}), flush=True)
        return Message.new_method_return(message)
    return None


async def main():
    bus = await MessageBus().connect()
    bus.add_message_handler(handle)
    await bus.request_name("org.freedesktop.Notifications")

    def click():
        path, interface = "/org/freedesktop/Notifications", "org.freedesktop.Notifications"
        for signal, *body in map(json.loads, os.read(0, 4096).splitlines()):
            bus.send(Message.new_signal(path, interface, signal, "us", body))

    asyncio.get_running_loop().add_reader(0, click)
    print("ready", flush=True)
    await bus.wait_for_disconnect()


asyncio.run(main())
