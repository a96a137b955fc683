"""Bringing memory back or along: versions, restore, relink, bundles."""
