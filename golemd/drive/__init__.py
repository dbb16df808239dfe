"""Typing into a session on someone's behalf. Every input is confirmed, refused, or reported as unconfirmed.

The package knows a session only as a `Target`, and its state only as snapshots. SessionError's code tells the
outcome: "refused" only ever means that nothing was typed.
"""
