"""One session: its terminal, when that is read and looked at, who is attached, and the events that it emits."""
