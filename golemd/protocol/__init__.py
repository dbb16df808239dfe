"""What travels over the control socket. Nothing here does I/O of its own."""
