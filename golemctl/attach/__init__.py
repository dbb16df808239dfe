"""Lending the user's terminal to a session, and getting it back whole whatever happens."""
