"""What it costs to explain predictions, and to make them elsewhere."""
