"""`review`: what changed in memory, and which session changed it."""
