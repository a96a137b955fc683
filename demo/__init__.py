"""A made-up home with 60 days behind it, for someone who has no Claude Code data."""
