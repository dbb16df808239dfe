"""`golemctl top`."""
