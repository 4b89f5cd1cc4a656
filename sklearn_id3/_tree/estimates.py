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
    split sets a limit, which no node on either side crosses. The deepest go first:
    clipping a whole subtree keeps the order within it.
    """
    direction = np.array(tree.policy.directions)[tree.feature] * _divides_values(tree)
    # In this order, each subtree is one stretch of the arrays.
    starts, ends = tree.stretches(np.ones(tree.node_count, np.intp))
    values, weights = np.empty((2, tree.node_count))
    values[starts], weights[starts] = estimates[:, -1], tree.weight * (tree.feature < 0)
    for split in np.flatnonzero(direction)[::-1]:
        sides = [slice(starts[child], ends[child]) for child in tree.children(split)]
        low, high = sides[:: direction[split]]
        limit = _least_harmful_limit(
            values[low], weights[low], values[high], weights[high]
        )
        values[low], values[high] = (
            values[low].clip(max=limit),
            values[high].clip(limit),
        )
    clipped = values[starts, np.newaxis]
    return clipped if tree.classes is None else np.hstack([1 - clipped, clipped])


def _least_harmful_limit(
    low: NDArray[np.float64],
    low_weights: NDArray[np.float64],
    high: NDArray[np.float64],
    high_weights: NDArray[np.float64],
) -> float:
    """Return the limit that moves the weighted values least, in squares."""
    top, bottom = low[low_weights > 0].max(), high[high_weights > 0].min()
    if top <= bottom:
        return float(top + (bottom - top) / 2)
    # The harm's slope is linear between the values, and is zero at the answer.
    order = np.argsort(np.concatenate([low, high]), kind="stable")
    points = np.concatenate([low, high])[order]
    passed = np.concatenate([-low_weights, high_weights])[order].cumsum()
    rises = (low_weights.sum() + passed[:-1]).clip(0) * np.diff(points)
    # Summed in order: a dot product's last bit would depend on the processor.
    first_slope = -(low_weights * (low - points[0])).cumsum()[-1]
    slopes = np.concatenate([[0], rises.cumsum()]) + first_slope
    return float(np.interp(0, slopes, points))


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
    divides, routes = tree.cuts.lengths > 0, tree.routes
    divides[routes.owners[(routes.items["branch"] > 0) & ~tree.is_gap_route]] = True
    return divides
