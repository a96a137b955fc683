"""The findings of `check`, such as notes that Claude does not see, and their fixes."""
