"""Fit on a table that is read in batches, where it lies."""
