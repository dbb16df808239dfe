"""Telling what state a program is in. Observations and times come in, verdicts go out: no I/O and no clock.

Each detector is a function from an Observation to a Verdict or None. `weigh` picks among them, and `Tracker`
turns the picks into states that do not flap.
"""
