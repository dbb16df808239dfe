"""Telling what state a program is in. There is no I/O and no clock: the caller gives the time.

Bytes, keys and the kernel's view go into a `Monitor`, and an immutable `Snapshot` comes out of each look. Between
them lie four stages, which nothing outside this package imports: `parse`, `evidence`, `detectors` and `settle`.
"""
