"""Pruning: each method takes a tree and returns a smaller one."""

import heapq
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from .._tree.builder import collapse
from .._tree.tree import Tree

# As in C4.5, a subtree must save more than this many estimated errors to stay.
_MARGIN = 0.1

# A pruning step: minus its alpha (heapq pops the least), risk added, leaves removed.
_Step = tuple[float, float, int]


def prune_pessimistically(tree: Tree, confidence: float) -> Tree:
    """Replace each subtree that is not expected to err less than a leaf would."""
    errors = tree.n_samples * tree.errors / tree.weight
    estimate = pessimistic_errors(tree.n_samples, errors, confidence)
    into_leaves = np.zeros(tree.node_count, bool)
    for level in reversed(tree.levels[1:]):
        parents, starts = np.unique(tree.parent[level], return_index=True)
        as_subtree = np.add.reduceat(estimate[level], starts)
        into_leaves[parents] = pruned = estimate[parents] <= as_subtree + _MARGIN
        estimate[parents] = np.where(pruned, estimate[parents], as_subtree)
    return collapse(tree, into_leaves)


def pessimistic_errors(
    n: NDArray[np.float64], errors: NDArray[np.float64], confidence: float
) -> NDArray[np.float64]:
    """Return C4.5's upper confidence limit on the errors made among n rows."""
    z = -NormalDist().inv_cdf(confidence)
    corrected = np.minimum(np.maximum(errors, 1) + 0.5, n)
    spread = z * np.sqrt(corrected * (1 - corrected / n) + z * z / 4)
    normal_limit = n * (corrected + z * z / 2 + spread) / (n + z * z)
    # The normal approximation fails under one error; without any the limit is exact.
    faultless_limit = -n * np.expm1(np.log(confidence) / n)
    return faultless_limit + np.minimum(errors, 1) * (normal_limit - faultless_limit)


def prune_by_cost_complexity(tree: Tree, alpha: float) -> Tree:
    """Return the smallest subtree that minimises impurity + alpha * leaves."""
    alphas, _ = _weakest_links(tree)
    return collapse(tree, alphas <= alpha)


def cost_complexity_path(tree: Tree) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return each pruning step's alpha and the total leaf impurity after it."""
    _, heap = _weakest_links(tree)
    steps = sorted(heap, reverse=True)
    unpruned = _risks(tree)[tree.feature < 0].sum()
    alphas = np.array([0.0, *(-step[0] for step in steps)])
    return alphas, np.cumsum([unpruned, *(step[1] for step in steps)])


def _risks(tree: Tree) -> NDArray[np.float64]:
    return tree.impurity * (tree.weight / tree.weight[0])


def _weakest_links(tree: Tree) -> tuple[NDArray[np.float64], list[_Step]]:
    """Return the alpha at which each node turns into a leaf, and the root's steps.

    Bottom up, a node's step absorbs the steps below it that would come no sooner.
    That is Breiman's sequence, without rescanning the tree after each step.
    """
    risks = _risks(tree).tolist()
    alphas = np.full(tree.node_count, np.inf)
    heaps: dict[int, list[_Step]] = {}
    for node in np.flatnonzero(tree.feature >= 0)[::-1].tolist():
        children = tree.children(node)
        *smaller, heap = sorted((heaps.pop(child, []) for child in children), key=len)
        for other in smaller:
            for step in other:
                heapq.heappush(heap, step)
        risk = max(risks[node] - sum(risks[children.start : children.stop]), 0.0)
        n_leaves = len(children) - 1
        while heap and -heap[0][0] >= risk / n_leaves:
            _, more_risk, more_leaves = heapq.heappop(heap)
            risk, n_leaves = risk + more_risk, n_leaves + more_leaves
        alphas[node] = risk / n_leaves
        heapq.heappush(heap, (-risk / n_leaves, risk, n_leaves))
        heaps[node] = heap
    return alphas, heaps.get(0, [])
