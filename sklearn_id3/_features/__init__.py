"""What a column is, and the conditions on it."""
