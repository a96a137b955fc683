"""The kinds that a starting session is never told of. The hook saves the time to import them."""
