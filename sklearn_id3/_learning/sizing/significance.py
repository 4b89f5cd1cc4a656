"""Whether a grown tree holds a split that chance cannot explain."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from ..._tree.tree import Tree

# So small since each split is the best of very many.
_CLEARLY_SIGNIFICANT = 1e-9


def has_significant_split(tree: Tree) -> bool:
    """Weights can fake a dependence or cancel one, so the rows must agree with them."""
    assert tree.class_sizes is not None
    weights = tree.class_weights.items["weight"] * (tree.n_samples[0] / tree.weight[0])
    chances = np.maximum(_chances(tree, tree.class_sizes), _chances(tree, weights))
    return bool((chances * len(chances) < _CLEARLY_SIGNIFICANT).any())


def _chances(tree: Tree, counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Test each split's table of branches by classes for independence.

    Pearson's statistic is fooled by a rare class, and the likelihood ratio by many
    small branches, so the smaller of them counts.
    """
    assert tree.classes is not None
    owners, labels = tree.class_weights.owners, tree.class_weights.items["label"]
    keys = owners * len(tree.classes) + labels
    is_below_root = owners > 0
    nodes, observed = owners[is_below_root], counts[is_below_root]
    parents = tree.parent[nodes]
    in_parent = keys.searchsorted(parents * len(tree.classes) + labels[is_below_root])
    totals = np.bincount(owners, counts)
    ratio = observed / counts[in_parent] * (totals[parents] / totals[nodes])

    splits = np.flatnonzero(tree.feature >= 0)
    pearson = np.bincount(parents, observed * ratio)[splits] - totals[splits]
    likelihood = 2 * np.bincount(parents, observed * np.log(ratio))[splits]
    freedom = (tree.n_branches[splits] - 1) * (tree.class_weights.lengths[splits] - 1)
    return chdtrc(np.maximum(freedom, 1), np.minimum(pearson, likelihood).clip(0))
