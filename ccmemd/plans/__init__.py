"""The one mechanism under every command that changes a user's files."""
