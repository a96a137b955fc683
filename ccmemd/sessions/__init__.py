"""Past conversations of coding agents: listing them, recalling from them, syncing them."""
