"""Find one node's best split, from rows or from count tables."""
