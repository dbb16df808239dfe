"""The process that starts programs, holds their PTYs and reaps them, so that they outlive the daemon.

It never reads a PTY. It may run for months after its files were replaced, so it imports everything at start.
"""
