"""Pruning to a limit on the number of leaves."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..._tree.builder import collapse
from ..._tree.tree import LOSS_TIE, Tree
from ..settings import ForcedSplit
from .cheapest_subtrees import CheapestSubtrees
from .pruning import Mask, protected_splits


def prune_to_budget(
    tree: Tree, most_leaves: int, forced: Sequence[ForcedSplit]
) -> Tree:
    """Return the subtree of least impurity among those within the budget."""
    if tree.n_leaves <= most_leaves:
        return tree
    check_budget(tree, most_leaves, forced)
    protected = protected_splits(tree, forced)
    (leaves,) = leaves_within(tree, tree.loss, np.zeros(1), protected, most_leaves).T
    return collapse(tree, leaves)


def check_budget(
    tree: Tree, most_leaves: int | None, forced: Sequence[ForcedSplit]
) -> None:
    needed = fewest_leaves(tree, protected_splits(tree, forced))
    if most_leaves is not None and needed > most_leaves:
        raise ValueError(
            f"forced_splits make {needed} leaves, but max_leaf_nodes is {most_leaves}. "
            "Raise max_leaf_nodes, or force fewer splits."
        )


def fewest_leaves(tree: Tree, protected: Mask) -> int:
    return 1 + int((tree.n_branches[protected] - 1).sum())


def leaves_within(
    tree: Tree,
    leaf_costs: NDArray[np.float64],
    prices: NDArray[np.float64],
    protected: Mask,
    most_leaves: int,
) -> Mask:
    """Mark, in a column for each price of a leaf, the cheapest subtree's leaves."""
    subtrees = CheapestSubtrees(tree, leaf_costs, protected.view(np.uint8), most_leaves)
    totals = subtrees.costs + np.outer(prices, np.arange(len(subtrees.costs)))
    # Of the sizes that differ only by rounding, the smallest is taken.
    is_least = totals <= totals.min(axis=1, keepdims=True) + LOSS_TIE * leaf_costs[0]
    return np.column_stack(list(map(subtrees.leaves, is_least.argmax(axis=1))))
