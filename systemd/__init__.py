"""The systemd user unit, as package data."""
