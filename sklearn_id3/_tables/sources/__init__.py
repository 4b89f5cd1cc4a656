"""Adapters that run a job over the batches of a table, on its own engine."""
