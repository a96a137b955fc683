"""What ccmemd does inside Claude Code and Codex."""
