"""The daemon: its socket, its request handlers, and the wiring between sessions and alerts."""
