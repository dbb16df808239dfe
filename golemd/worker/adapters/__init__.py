"""User interfaces for workers."""
