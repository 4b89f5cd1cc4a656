"""Views of a fitted model, one to a file."""
