"""What Claude Code writes: names, stores, notes, transcripts, settings."""
