"""The SQLite index: its schema, its connection, and all the SQL that reads or writes it."""
