"""Which conversation an agent is in, what was said in it, and the command that continues it.

Agents' files are private formats. They are only read, and whatever is not as the profile says counts as missing.
Everything here that touches them blocks, so the daemon calls it on a thread.
"""
