"""The user unit."""
