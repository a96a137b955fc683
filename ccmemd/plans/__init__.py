"""The one mechanism under every command that changes a user's files."""

from .plan import Plan

__all__ = ["Plan"]
