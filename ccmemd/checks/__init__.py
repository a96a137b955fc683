"""What Claude is silently not seeing."""
