"""What a note cites that its workspace has lost. Begin at `staleness.py`."""
