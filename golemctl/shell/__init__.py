"""Running agents under golemd by their own names."""
