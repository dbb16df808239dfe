"""Bringing up the terminal that shows a session."""
