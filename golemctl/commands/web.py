import sys
from typing import Annotated

import typer

from golemctl.login import login_environment
from golemctl.output import CommandError, warn
from golemctl.persons import as_agent, refuse_agents
from golemctl.qr_code import qr_code
from golemd.client import ClientError
from golemd.client.caller import own_environment
from golemd.config import Config, ConfigError, WebSettings, convert_table, read_toml
from golemd.paths import Locations, config_file
from golemd.web.access import Access


def web(
    port: Annotated[
        int | None, typer.Option("--port", metavar="N", min=0, max=65535, help="In place of the usual one; 0 is any.")
    ] = None,
    address: Annotated[bool, typer.Option("--address", help="Only print the page's address.")] = False,
    renew_token: Annotated[bool, typer.Option("--renew-token", help="Shut out whoever has the old address.")] = False,
    service: Annotated[bool, typer.Option("--service", help="For its systemd unit: print no token.")] = False,
) -> None:
    """Serve a page with all sessions to a browser."""
    if address or renew_token:
        refuse_agents("page", "web --address" if address else "web --renew-token")
    # An agent's own server has only an agent's rights, and must not tell it the token of the user's.
    is_agents = not (address or renew_token) and as_agent() is not None
    settings = WebSettings() if is_agents else _settings(must_read=service or address)
    access = Access(None if is_agents else Locations(), warn)
    usual = settings.port or access.port
    if address or renew_token:
        if not access.is_stored:
            raise CommandError("the page has no lasting address until that is mended")
        if renew_token:
            access.renew_token()
        _print_addresses(port or usual, access.token, settings.origin)
        return
    from golemd.web.server import listen, serve

    try:
        listener = listen(usual if port is None else port)
    except ClientError as error:
        if service or port is not None:
            raise CommandError(f"{error}; give another with {'web.port' if port is None else '--port'}") from None
        warn(f"{error}, so this takes a free port; unless `golemctl web` has that one, use --renew-token")
        listener = listen(0)
    chosen = listener.getsockname()[1]

    def announce() -> None:
        if service:  # the journal is no place for the token
            print(f"serving on 127.0.0.1:{chosen}; `golemctl web --address` prints the address", flush=True)
        else:
            _print_addresses(chosen, access.token, settings.origin)

    serve(listener, access, settings.origin, login_environment if service else own_environment, announce)


def _settings(*, must_read: bool) -> WebSettings:
    """Read our own table alone, so that a mistake in another does not lock a phone out."""
    try:
        return convert_table({"web": read_toml(config_file()).get("web", {})}, Config, config_file()).web
    except ConfigError as error:
        if must_read:
            raise CommandError(str(error)) from None
        warn(f"{error}; the page goes on without its settings")
        return WebSettings()


def _print_addresses(port: int, token: str, origin: str) -> None:
    print(f"http://127.0.0.1:{port}/?token={token}")
    if origin:
        outside = f"{origin}/?token={token}"
        print(outside, *(qr_code(outside) if sys.stdout.isatty() else ()), sep="\n")
    sys.stdout.flush()
