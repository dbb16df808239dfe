"""Git worktrees for sessions."""
