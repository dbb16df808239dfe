"""One file for each kind of evidence. Each has a `judge` that returns a Verdict, or None to abstain."""
