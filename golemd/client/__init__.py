"""Talking to the daemon: `blocking` for commands and scripts, `asynchronous` for trio."""
