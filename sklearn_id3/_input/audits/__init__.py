"""Warnings for data that can be read, but probably not as it was meant."""
