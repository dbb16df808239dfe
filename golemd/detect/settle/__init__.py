"""From verdicts to a state that does not flap, with its prompt, its turn and its readiness for input."""
