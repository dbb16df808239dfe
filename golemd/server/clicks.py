"""What a click on a notification does."""

from pathlib import Path

import trio

from golemd.alerts.alert import Card
from golemd.alerts.buttons import OPEN, Button
from golemd.alerts.notifier import Notifier
from golemd.alerts.terminal import TerminalError, open_terminal
from golemd.drive.answer import answer
from golemd.drive.origin import Origin
from golemd.errors import SessionError
from golemd.logs import log_fault
from golemd.protocol.model import Actor
from golemd.supervisor.registry import Registry


async def obey_clicks(notifier: Notifier, registry: Registry, socket: Path) -> None:
    async def obey(card: Card, action: str) -> None:
        button = Button.parse(action)
        session = registry.sessions.get(button.session_id if button else card.session_id)
        try:
            if not session:
                raise SessionError("that session is gone")
            if button:
                origin = Origin(Actor("button"))
                await answer(
                    session.driver, origin, button.option, trio.lowlevel.checkpoint, prompt_id=button.prompt_id
                )
            elif action == OPEN:
                await open_terminal(notifier.policy.settings, socket, session.name)
        except SessionError as error:
            unsure = error.code == "unconfirmed"
            await notifier.tell("Your answer may not have arrived" if unsure else "Nothing was done", str(error), card)
        except TerminalError as error:
            await notifier.tell("No terminal could be opened", str(error), card)
        except Exception as error:  # noqa: BLE001 (a fault in one click never ends the daemon)
            log_fault("a click on a notification", error)

    async with trio.open_nursery() as tasks:
        while True:
            tasks.start_soon(obey, *await notifier.desktop.next_click())
