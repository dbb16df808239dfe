"""The `golemd` command."""

import argparse
import gc
import os
import signal
import sys

from golemd import __version__


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="golemd", description="Run the golemd daemon in the foreground. See golemd(1)."
    )
    parser.add_argument("--version", action="version", version=f"golemd {__version__}")
    parser.add_argument("--check-config", action="store_true", help="check the configuration and profiles, and exit")
    parser.add_argument(
        "--auto-started", action="store_true", help="give way to any other daemon; golemctl passes this"
    )
    arguments = parser.parse_args()
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)

    gc.disable()  # the imports make many objects, and hardly any garbage
    import trio

    from golemd.config import ConfigError
    from golemd.keeper.limits import raise_open_file_limit
    from golemd.logs import log_fault, start_logging
    from golemd.paths import Locations, PathError
    from golemd.protocol.text import one_line
    from golemd.server.daemon import Daemon, load_settings
    from golemd.server.ownership import AlreadyRunningError, own_socket
    from golemd.supervisor.keeper_link import KeeperError

    gc.freeze()
    gc.enable()
    try:
        locations = Locations()
        # Sessions must not be stranded by a typo, so with a keeper about the daemon starts all the same.
        if arguments.check_config or not locations.keeper_socket.exists():
            load_settings()
        if arguments.check_config:
            return
        os.umask(0o077)
        raise_open_file_limit()
        start_logging()
        with own_socket(locations, take_over=not arguments.auto_started) as endpoint:
            daemon = Daemon(locations, endpoint, auto_started=arguments.auto_started)
            trio.run(daemon.run)
        daemon.say_goodbye()
    except AlreadyRunningError as error:
        sys.exit(0 if arguments.auto_started else f"golemd: {error}")
    except (ConfigError, PathError, KeeperError) as error:
        sys.exit(f"golemd: {one_line(str(error))}")
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:  # noqa: BLE001 (systemd restarts on any status but 1)
        log_fault("the daemon", error)
        sys.exit(os.EX_SOFTWARE)
