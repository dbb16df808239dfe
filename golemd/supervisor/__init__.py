"""The set of sessions: starting, naming, adopting and ending them, in step with the keeper."""
