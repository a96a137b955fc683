"""Erasing what ccmemd keeps."""
