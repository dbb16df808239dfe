"""The command-line client of golemd."""
