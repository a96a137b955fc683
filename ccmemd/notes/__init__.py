"""Working on notes: their versions, editing, merging and promoting."""
