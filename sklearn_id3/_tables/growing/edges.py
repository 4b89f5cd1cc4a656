"""Restate a tree that was grown on bins in the terms of the real values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..._learning.growing.finish import finish
from ..._learning.settings import ForcedSplit
from ..._learning.splitting.threshold_finder import midpoint
from ..._tree.ragged import Ragged
from ..._tree.tree import Tree
from ..reading.codebook import Coding


def finish_on_bins(
    tree: Tree, codings: Sequence[Coding], forced: Sequence[ForcedSplit]
) -> Tree:
    features = tuple(coding.feature for coding in codings)
    columns = [
        np.empty(0) if c.bins is None else np.append(c.bins.lows, c.bins.highs)
        for c in codings
    ]
    return finish(cut_between_bins(tree, codings, forced), features, columns, forced)


def cut_between_bins(
    tree: Tree, codings: Sequence[Coding], forced: Sequence[ForcedSplit] = ()
) -> Tree:
    """Move each threshold to the middle of the space after the last bin below it."""
    cuts, owners = tree.cuts.items.copy(), tree.cuts.owners
    tested = tree.feature[owners]
    is_free = np.ones(len(cuts), bool)
    for depth, (feature, threshold) in enumerate(forced):
        if threshold is not None:
            is_free &= (tree.depth[owners] != depth) | (tested != feature)
    for j in np.unique(tested):
        if (bins := codings[j].bins) is None or not codings[j].is_binned:
            continue
        below, above = bins.highs[:-1], bins.lows[1:]
        edges = np.column_stack([list(map(midpoint, below, above)), below, above])
        own = is_free & (tested == j)
        passed = above.searchsorted(cuts["threshold"][own], "right")
        for name, values in zip(
            ("threshold", "below", "above"), edges[passed].T, strict=True
        ):
            cuts[name][own] = values
    return replace(tree, cuts=Ragged(tree.cuts.offsets, cuts))
