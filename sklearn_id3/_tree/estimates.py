"""The two steps from nodes' own means or shares to their estimates."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from .tree import Tree


def smoothed(tree: "Tree", nodes: NDArray[Any], strength: float) -> NDArray[np.float64]:
    """Shrink each change from parent to child by ``n / (n + strength)``.

    This is hierarchical shrinkage (Agarwal et al., 2022); ``n`` is the parent's size.
    The sum is arranged as a mixture of the nodes on the path, in which no term is
    negative, so no probability can round to zero.
    """
    needed = _with_ancestors(tree, nodes)
    parent = np.searchsorted(needed, tree.parent[needed])
    own = tree.own_values(needed)
    held_back = strength / (tree.n_samples[needed] + strength)
    from_ancestors = np.concatenate([[0.0], held_back[parent[1:]]])
    passed_down = np.maximum(held_back - from_ancestors, 0)

    mixture = np.zeros_like(own)
    starts = np.flatnonzero(np.diff(tree.depth[needed])) + 1
    for level in map(slice, starts, [*starts[1:], None]):
        above = parent[level]
        mixture[level] = mixture[above] + passed_down[above, np.newaxis] * own[above]
    mixture += (1 - from_ancestors)[:, np.newaxis] * own
    return mixture[np.searchsorted(needed, nodes)]


def monotone(tree: "Tree", estimates: NDArray[np.float64]) -> NDArray[np.float64]:
    """Clip every node's mean, or second class's probability, to keep the directions.

    Two rows that differ in one column part at a split on that column. So each such
    split sets a limit between its children, which no node on either side crosses.
    """
    values = estimates[:, -1]
    lowest = np.full(tree.node_count, -np.inf)
    highest = np.full(tree.node_count, np.inf)
    direction = np.array(tree.policy.directions)[tree.feature] * _divides_values(tree)
    for above, level in zip(tree.levels, tree.levels[1:], strict=False):
        parents = tree.parent[level]
        lowest[level], highest[level] = lowest[parents], highest[parents]
        splits = above.start + np.flatnonzero(direction[above])
        low = tree.first_child[splits] + (direction[splits] < 0)
        high = tree.first_child[splits] + (direction[splits] > 0)
        a, b = np.clip(values[[low, high]], lowest[splits], highest[splits])
        # A split that was made by hand may go the wrong way: its sides then meet.
        toward_high = np.where(a <= b, 0.5, tree.weight[high] / tree.weight[splits])
        limit = np.clip(a + (b - a) * toward_high, lowest[splits], highest[splits])
        highest[low] = lowest[high] = limit
    clipped = np.clip(values, lowest, highest)
    return np.column_stack(
        [clipped] if tree.classes is None else [1 - clipped, clipped]
    )


def _with_ancestors(tree: "Tree", nodes: NDArray[Any]) -> NDArray[np.intp]:
    if len(nodes) >= tree.node_count:
        return np.arange(tree.node_count)
    is_needed = np.zeros(tree.node_count, bool)
    is_needed[0] = True
    while len(nodes := nodes[~is_needed[nodes]]):
        is_needed[nodes] = True
        nodes = tree.parent[nodes]
    return np.flatnonzero(is_needed)


def _divides_values(tree: "Tree") -> NDArray[np.bool_]:
    """Mark the splits with values on both sides, not just gaps on one."""
    routes, owners = tree.routes.items, tree.routes.owners
    gap_code = np.array([len(f.categories) for f in tree.features])[tree.feature]
    divides = tree.cuts.lengths > 0
    divides[owners[(routes["branch"] > 0) & (routes["code"] < gap_code[owners])]] = True
    return divides
