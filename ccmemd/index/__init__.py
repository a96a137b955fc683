"""The SQLite index: its schema, the reconcile that fills it, and the read layer."""
