"""A session's screen: what is on it, how to draw it again, and what to answer a program that asks about it."""
