"""Hierarchical shrinkage (Agarwal et al., 2022), as a step from tree to tree."""

from dataclasses import replace

import numpy as np

from .._tree.tree import Tree


def smooth(tree: Tree, strength: float) -> Tree:
    """Shrink each change from parent to child by ``n / (n + strength)``.

    ``n`` is the parent's size. The sum is arranged as a mixture of the nodes on the
    path, in which no term is negative, so no probability can round to zero.
    """
    own = tree.estimates
    if own is None:
        own = tree.shares(np.arange(tree.node_count))
    parents = tree.parent[1:]
    held_back = strength / (tree.n_samples + strength)
    from_ancestors = np.concatenate([[0.0], held_back[parents]])
    passed_down = np.maximum(held_back - from_ancestors, 0)

    mixture = np.zeros_like(own)
    for level in tree.levels[1:]:
        above = tree.parent[level]
        mixture[level] = mixture[above] + passed_down[above, np.newaxis] * own[above]
    mixture += (1 - from_ancestors)[:, np.newaxis] * own
    return replace(tree, estimates=mixture)
