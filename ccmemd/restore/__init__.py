"""`diff` and `restore`."""
