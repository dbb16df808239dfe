"""The terminals and pipes that are attached to a session."""
