"""One class's probability at every node."""

import numpy as np
from numpy.typing import NDArray

from .._tree.tree import Tree

# Nodes whose probabilities are held at once: a full table may have many classes.
_NODES_AT_ONCE = 1024


def class_probability(tree: Tree, position: int) -> NDArray[np.float64]:
    result = np.empty(tree.node_count)
    for start in range(0, tree.node_count, _NODES_AT_ONCE):
        nodes = np.arange(start, min(start + _NODES_AT_ONCE, tree.node_count))
        result[nodes] = tree.probabilities(nodes)[:, position]
    return result
