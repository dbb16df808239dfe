"""What is kept of sessions, one file for each format. Nothing here knows a live session."""
