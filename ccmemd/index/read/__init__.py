"""Every query of the index, through plain `sqlite3`: SQLAlchemy is slow to import."""
