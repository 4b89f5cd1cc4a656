"""Criteria, split search and growth; pruning and smoothing."""
