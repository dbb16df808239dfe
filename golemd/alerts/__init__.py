"""Telling the user: `policy` says when, `wording` says what, and each channel has a file."""
