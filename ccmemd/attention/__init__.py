"""What needs a person's attention. Every surface renders the list that `concerns.py` returns."""
