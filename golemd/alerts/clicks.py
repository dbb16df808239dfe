"""What a click on a notification does, or a reply typed into one, in the daemon and in `golemctl top`."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

import trio

from golemd.alerts.alert import Card
from golemd.alerts.buttons import OPEN, OPEN_BUTTON, TOO_SOON, Button, ReplyTo
from golemd.alerts.terminal import TerminalError
from golemd.logs import log_fault


class Click(NamedTuple):
    card: Card
    action: str
    token: str = ""  # without which a Wayland compositor gives no window the focus
    text: str = ""  # of an inline reply


class ClickError(Exception):
    """A click could not be carried out. If it is `unconfirmed`, keys were typed and may have arrived."""

    def __init__(self, message: str, *, unconfirmed: bool = False) -> None:
        super().__init__(message)
        self.unconfirmed = unconfirmed


async def handle_clicks(
    next_click: Callable[[], Awaitable[Click]],
    *,
    answer: Callable[[Button], Awaitable[object]],
    reply: Callable[[ReplyTo, str], Awaitable[object]],
    open_session: Callable[[str, str], Awaitable[None]],
    tell: Callable[[str, str, Card], Awaitable[None]],
) -> None:
    """Carry out each click in a task of its own, until cancelled.

    `answer` gets the button that was pressed, `reply` the text, and `open_session` a session's id and the activation
    token. If one raises ClickError or TerminalError, `tell` gets a summary, the reason and the card. Any other
    exception is logged.
    """

    async def handle(click: Click) -> None:
        card = click.card
        try:
            if button := Button.parse(click.action):
                await answer(button)
            elif click.text.strip() and card.reply_to:
                await reply(card.reply_to, click.text)
            elif click.action in (OPEN, OPEN_BUTTON):
                await open_session(card.session_id, click.token)
            elif click.action == TOO_SOON:
                await tell("Nothing was done", "that question had only just replaced another; look again", card)
        except ClickError as error:
            summary = "Your answer may not have arrived" if error.unconfirmed else "Nothing was done"
            await tell(summary, f"{error}. You wrote: {click.text}" if click.text else str(error), card)
        except TerminalError as error:
            await tell("No terminal could be opened", str(error), card)
        except Exception as error:  # noqa: BLE001 (a fault in one click never ends the process)
            log_fault("a click on a notification", error)

    async with trio.open_nursery() as tasks:
        while True:
            tasks.start_soon(handle, await next_click())
