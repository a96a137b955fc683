"""What needs a person's attention. Every surface renders the list that `gathering.py` returns."""
