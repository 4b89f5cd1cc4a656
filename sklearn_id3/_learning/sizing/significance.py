"""Whether a grown tree holds a split that chance cannot explain."""

import numpy as np
from scipy.special import chdtrc

from ..._tree.tree import Tree

# So small since each split is the best of very many.
_CLEARLY_SIGNIFICANT = 1e-9


def has_significant_split(tree: Tree) -> bool:
    """Test each split's table of rows, branches by classes, for independence.

    Pearson's statistic is fooled by a rare class, and the likelihood ratio by many
    small branches, so both must agree.
    """
    assert tree.classes is not None
    assert tree.class_sizes is not None
    owners, labels = tree.class_weights.owners, tree.class_weights.items["label"]
    keys = owners * len(tree.classes) + labels
    is_below_root = owners > 0
    nodes, observed = owners[is_below_root], tree.class_sizes[is_below_root]
    parents = tree.parent[nodes]
    in_parent = keys.searchsorted(parents * len(tree.classes) + labels[is_below_root])
    share = tree.n_samples[nodes] / tree.n_samples[parents]
    ratio = observed / (tree.class_sizes[in_parent] * share)

    splits = np.flatnonzero(tree.feature >= 0)
    pearson = np.bincount(parents, observed * ratio)[splits] - tree.n_samples[splits]
    likelihood = 2 * np.bincount(parents, observed * np.log(ratio))[splits]
    freedom = (tree.n_branches[splits] - 1) * (tree.class_weights.lengths[splits] - 1)
    chances = chdtrc(np.maximum(freedom, 1), np.minimum(pearson, likelihood).clip(0))
    return bool((chances * len(splits) < _CLEARLY_SIGNIFICANT).any())
