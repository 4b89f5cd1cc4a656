"""Grow a tree in passes over encoded batches."""
