"""The three pictures, `plot`, `graphviz` and `html`, and what they share."""
