"""Learn what a table holds in one pass, and encode its batches."""
