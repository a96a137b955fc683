"""Tidying: cleanup, pins, the user's word on a store, and promoted notes."""
