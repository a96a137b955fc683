"""`cleanup`, `pin` and `resolve`: settling what becomes of a store."""
