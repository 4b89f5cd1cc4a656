"""Choose a tree's size on a share of the rows that is held out."""
