"""Validation, and the turning of tables and targets into arrays."""
