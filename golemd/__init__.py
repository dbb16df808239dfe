"""A user service that owns terminal sessions and says which one needs its user."""

__version__ = "0.1.0"
