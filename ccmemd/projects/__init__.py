"""Which store a folder loads, and which store or note an argument names."""
