"""The library: it knows nothing of terminals, watchers or schedulers."""

__version__ = "1.2.0"
