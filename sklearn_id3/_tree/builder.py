"""Make trees from trees. Nodes are renumbered level by level, here and only here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .ragged import Ragged, ranges
from .tree import NODE_ARRAYS, NODE_LISTS, Tree


def collapse(tree: Tree, into_leaves: NDArray[np.bool_]) -> Tree:
    """Return the tree with the masked nodes made leaves."""
    n_branches = np.where(into_leaves, 0, tree.n_branches)
    return _rebuild([tree], np.arange(tree.node_count), tree.first_child, n_branches)


def graft(tree: Tree, subtrees: Mapping[int, Tree]) -> Tree:
    """Return the tree with each of these nodes, and all below it, replaced.

    The subtrees have the tree's features and classes. Its policy stays.
    """
    parts = [tree, *subtrees.values()]
    *roots, n_nodes = np.cumsum([0, *(part.node_count for part in parts)])
    stand_in = np.arange(n_nodes)
    stand_in[list(subtrees)] = roots[1:]
    first_child = [part.first_child + r for part, r in zip(parts, roots, strict=True)]
    n_branches = np.concatenate([part.n_branches for part in parts])
    return _rebuild(parts, stand_in, np.concatenate(first_child), n_branches)


def _rebuild(
    parts: Sequence[Tree],
    stand_in: NDArray[Any],
    first_child: NDArray[Any],
    n_branches: NDArray[Any],
) -> Tree:
    """Gather the nodes that the root leads to, numbered through all the parts."""
    levels = [stand_in[:1]]
    while len(level := levels[-1]):
        levels.append(stand_in[ranges(first_child[level], n_branches[level])])
    nodes = np.concatenate(levels)
    is_leaf = n_branches[nodes] == 0

    def joined(name: str) -> Any:
        held = [getattr(part, name) for part in parts]
        if len(held) == 1 or any(item is None for item in held):
            return held[0] if len(held) == 1 else None
        return Ragged.join(held) if name in NODE_LISTS else np.concatenate(held)

    arrays: dict[str, Any] = {name: joined(name)[nodes] for name in NODE_ARRAYS}
    arrays["feature"][is_leaf] = arrays["default_branch"][is_leaf] = -1
    arrays["n_branches"][is_leaf] = 0
    weights, sizes, values = map(joined, ("class_weights", "class_sizes", "values"))
    if sizes is not None:
        sizes = Ragged(weights.offsets, sizes).take(nodes).items
    return replace(
        parts[0],
        **arrays,
        cuts=joined("cuts").take(nodes, emptied=is_leaf),
        routes=joined("routes").take(nodes, emptied=is_leaf),
        class_weights=weights.take(nodes),
        class_sizes=sizes,
        values=None if values is None else values[nodes],
    )
