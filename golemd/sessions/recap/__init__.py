"""What a session was asked, what it said and what it changed. It is worked out when a turn ends, never by polling."""
