"""A grown tree's subtrees, one for each price of a leaf."""

import numpy as np
from numpy.typing import NDArray

from ..._tree.builder import collapse
from ..._tree.policy import Policy
from ..._tree.tree import Tree
from ..settings import Settings
from .budget import fewest_leaves, leaves_within
from .pruning import protected_splits, worthless_splits


class SubtreePath:
    """Each subtree has the least training loss plus price times leaves."""

    def __init__(
        self,
        tree: Tree,
        settings: Settings,
        prices: NDArray[np.float64],
        most_leaves: int | None,
    ) -> None:
        self.tree = tree
        losses = _leaf_losses(tree.with_policy(Policy(directions=settings.directions)))
        protected = protected_splits(tree, settings.forced)
        if most_leaves is None:
            costs, rounding = losses[:, np.newaxis] + prices, 1e-12 * losses[0]
            self._cut = worthless_splits(tree, costs, protected, rounding)
        else:
            most_leaves = max(most_leaves, fewest_leaves(tree, protected))
            self._cut = leaves_within(tree, losses, prices, protected, most_leaves)

        nodes = np.arange(tree.node_count)[:, np.newaxis]
        stand_in = nodes.repeat(len(prices), axis=1)
        for level in tree.levels[1:]:
            above = stand_in[tree.parent[level]]
            is_gone = np.take_along_axis(self._cut, above, axis=0)
            stand_in[level] = np.where(is_gone, above, stand_in[level])
        self.stand_in = stand_in.T
        """By price: the node that predicts for the rows of each grown node."""
        is_end = self._cut | (tree.feature < 0)[:, np.newaxis]
        self.n_leaves = np.count_nonzero(is_end & (stand_in == nodes), axis=0)

    def subtree(self, position: int) -> Tree:
        return collapse(self.tree, self._cut[:, position])


def _leaf_losses(tree: Tree) -> NDArray[np.float64]:
    """Return each node's entropy or squared error, at the estimate it is held to."""
    if not tree.policy.directions:
        return tree.impurity * tree.weight
    nodes = np.arange(tree.node_count)
    own, estimates = tree.own_values(nodes), tree.estimates(nodes)
    if tree.classes is None:
        return (tree.impurity + (own - estimates)[:, 0] ** 2) * tree.weight
    bits = -np.log2(estimates.clip(np.finfo(float).eps))
    return (own * bits).sum(axis=1) * tree.weight
