"""Bringing the index up to date, through the daemon if one runs and by a scan if not."""
