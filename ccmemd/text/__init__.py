"""What people read and type: paths, numbers, times and remedies."""
