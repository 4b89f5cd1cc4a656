"""Warn of a column that has far more gaps than the tree was trained with.

A tree does not record its training gaps, but it bounds them: a row that took a branch
which gaps do not take had a value.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from .._features.feature import GAP
from .._input.audits.mismatch import (
    FEWEST_STRANGERS,
    are_too_many,
    is_far_above,
    share_text,
)
from .._input.columns import subject_of
from .._input.messages import warn
from .._tree.tree import Tree

_GLANCE = 4096  # rows of a long column that say whether to count them all
_RUN = 16  # neighbouring rows, which cost little more to fetch than one


class _Bound(NamedTuple):
    """What the tree knows of a column's training rows."""

    n_asked: float
    """The rows that met a split on the column."""
    n_present: float
    """Of those, the rows that surely had a value."""


# Finding a bound takes a pass over the tree, which a small batch must not repeat.
_bounds: WeakKeyDictionary[Tree, dict[int, _Bound]] = WeakKeyDictionary()


def audit_gaps(
    tree: Tree, columns: Sequence[NDArray[Any]], nodes: NDArray[np.int64]
) -> None:
    """Check the router's columns, given the node where each row ends."""
    if len(nodes) < FEWEST_STRANGERS:
        return
    glance = None if len(nodes) <= _GLANCE else _scattered() % len(nodes)
    for j, column in zip(tree.router.used_features, columns, strict=True):
        seen = _gaps(column if glance is None else column.take(glance))
        if (n_seen := np.count_nonzero(seen)) < FEWEST_STRANGERS:
            continue
        bounds = _bounds.setdefault(tree, {})
        if j not in bounds:
            bounds[j] = _find_bound(tree, j)
        n_asked, n_present = bounds[j]
        # The column as a whole must have changed: shuffling a column, as permutation
        # importance does, only brings its usual gaps to other nodes.
        if not is_far_above(n_seen / len(seen), 1 - n_present / tree.n_samples[0]):
            continue

        gaps = _gaps(column)
        asked = gaps[tree.at_or_below(tree.feature == j)[nodes]]
        expected = (n_asked - n_present + 1) / (n_asked + 2)
        if are_too_many(int(asked.sum()), len(asked), expected):
            warn(
                f"{subject_of(tree.features[j].name)} is missing in {gaps.mean():.0%} "
                f"of the rows ({gaps.sum()} of {len(gaps)}). Where the tree asks for "
                f"it, {asked.mean():.0%} are empty, and up to {share_text(expected)} "
                "was to be expected from training. Check how the column was read or "
                "joined, and prepare it as it was for training."
            )


@cache
def _scattered() -> NDArray[np.int64]:
    """Return short runs at random: every nth row could miss a pattern of that step."""
    starts = np.random.default_rng(0).integers(2**62, size=(_GLANCE // _RUN, 1))
    return (starts + np.arange(_RUN)).ravel()


def _gaps(column: NDArray[Any]) -> NDArray[np.bool_]:
    return np.isnan(column) if column.dtype.kind == "f" else column == GAP


def _find_bound(tree: Tree, j: int) -> _Bound:
    asks = tree.feature == j
    parents = tree.parent[1:]
    branch = np.arange(1, tree.node_count) - tree.first_child[parents]
    has_value = np.append(False, asks[parents] & (branch != tree.gap_branch[parents]))
    leaf_sizes = np.where(tree.feature < 0, tree.n_samples, 0)
    n_asked, n_present = (
        leaf_sizes[tree.at_or_below(marked)].sum() for marked in (asks, has_value)
    )
    return _Bound(n_asked, n_present)
