"""Apply splits to rows, node after node, and record the tree."""
