"""Projects: their identity, state and history, and the stores and notes that name them."""
