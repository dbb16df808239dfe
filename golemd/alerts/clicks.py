"""What a click on a notification does, in the daemon and in `golemctl top`."""

from collections.abc import Awaitable, Callable

import trio

from golemd.alerts.alert import Card
from golemd.alerts.buttons import OPEN, OPEN_BUTTON, TOO_SOON, Button
from golemd.alerts.terminal import TerminalError
from golemd.logs import log_fault


class ClickError(Exception):
    """A click could not be carried out. If it is `unconfirmed`, keys were typed and may have arrived."""

    def __init__(self, message: str, *, unconfirmed: bool = False) -> None:
        super().__init__(message)
        self.unconfirmed = unconfirmed


async def handle_clicks(
    next_click: Callable[[], Awaitable[tuple[Card, str]]],
    *,
    answer: Callable[[Button], Awaitable[object]],
    open_session: Callable[[str], Awaitable[None]],
    tell: Callable[[str, str, Card], Awaitable[None]],
) -> None:
    """Carry out each click in a task of its own, until cancelled.

    `answer` gets the button that was pressed, and `open_session` a session's id. If either raises ClickError or
    TerminalError, `tell` gets a summary, the reason and the card. Any other exception is logged.
    """

    async def handle(card: Card, action: str) -> None:
        try:
            if button := Button.parse(action):
                await answer(button)
            elif action in (OPEN, OPEN_BUTTON):
                await open_session(card.session_id)
            elif action == TOO_SOON:
                await tell("Nothing was done", "that question had only just replaced another; look again", card)
        except ClickError as error:
            await tell(
                "Your answer may not have arrived" if error.unconfirmed else "Nothing was done", str(error), card
            )
        except TerminalError as error:
            await tell("No terminal could be opened", str(error), card)
        except Exception as error:  # noqa: BLE001 (a fault in one click never ends the process)
            log_fault("a click on a notification", error)

    async with trio.open_nursery() as tasks:
        while True:
            tasks.start_soon(handle, *await next_click())
