"""Past sessions: listing them, recalling from them, and syncing what lasts."""
