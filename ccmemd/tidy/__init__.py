"""`tidy`: everything that needs a decision, in groups."""
