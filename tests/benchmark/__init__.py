"""golemd, tmux and a bare PTY side by side: `python -m tests.benchmark [ROW...]`. See docs/performance.md."""
