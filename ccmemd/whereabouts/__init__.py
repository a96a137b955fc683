"""Guesses of where a workspace went, when no folder's identity proves it."""
