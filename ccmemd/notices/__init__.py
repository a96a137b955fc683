"""Telling the user: what is due, the outbox, and the channels."""
