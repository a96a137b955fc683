"""Bringing a store's notes along to where its workspace went."""
