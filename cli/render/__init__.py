"""Turning the library's values into text for a terminal."""
