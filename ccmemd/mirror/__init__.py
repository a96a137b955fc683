"""`mirror`: the same memory on several machines, through a git repository."""
