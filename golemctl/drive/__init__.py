"""`golemctl drive`: lines in, the program's UI out."""
