"""Lay the data out once, so that no node sorts anything."""
