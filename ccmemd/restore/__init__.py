"""What the kept versions of notes are for: `diff` shows them, and `restore` brings them back."""
