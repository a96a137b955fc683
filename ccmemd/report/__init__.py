"""Freshness over time."""
