"""The hook: what ccmemd says inside Claude Code. Begin at `dispatch.py`."""
