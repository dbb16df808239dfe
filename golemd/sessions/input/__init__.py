"""Typing into a session on a program's behalf. Every input is confirmed, refused, or reported as unconfirmed.

SessionError's code tells which: "refused" only ever means that nothing was typed.
"""
