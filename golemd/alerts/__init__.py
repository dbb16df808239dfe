"""Telling the user: `policy` says when, `wording` says what, and each channel has a file."""

import typing

# Importing dbus-next needs this name, which Python 3.15 removed. It is only a hint to type checkers.
vars(typing).setdefault("no_type_check_decorator", lambda decorator: decorator)
