"""Choose which open nodes a pass counts, and which it gathers to finish in memory.

The choice changes the work, never the tree.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._learning.settings import NO_DEPTH_LIMIT
from ..budget import size_text
from ..reading.profile import Profile
from .cells import Layout

MOST_PASSES = 200
# Gathering ends a node's passes, but leaves the workers idle. So large nodes are
# gathered only when this many passes would gather all.
_FEW_PASSES = 6
_BYTES_PER_SPLIT = 200_000  # counting a node costs as much as gathering this, at least
# What growth in memory takes for a row, and for each column that it sorts.
_GROWTH_BYTES_PER_ROW, _GROWTH_BYTES_PER_SORTED = 120, 20
_DENSE_CODES = 256
_TREND_LEVELS = 8


@dataclass
class Planner:
    profile: Profile
    layout: Layout
    max_depth: int = NO_DEPTH_LIMIT
    _largest: list[tuple[int, int]] = field(default_factory=list)
    """For each pass, the depth and the rows of the largest open node."""

    @property
    def row_bytes(self) -> int:
        """Codes, a target, amounts, and a node's number with its sorted position."""
        n_amounts = len(self.layout.amounts) - 1
        target = 4 if self.layout.n_classes else 8
        return (
            sum(c.dtype.itemsize for c in self.profile.codings)
            + target
            + 8 * n_amounts
            + 6
        )

    @property
    def most_gathered(self) -> int:
        return self.profile.budget.for_rows // self.row_bytes

    @property
    def most_in_a_node(self) -> int:
        n_sorted = sum(
            c.bins is not None or c.feature.ordered or c.n_codes > _DENSE_CODES
            for c in self.profile.codings
        )
        row = (
            2 * self.row_bytes
            + _GROWTH_BYTES_PER_ROW
            + _GROWTH_BYTES_PER_SORTED * n_sorted
        )
        return min(self.profile.budget.for_growth // row, self.most_gathered)

    def plan(
        self, n_rows: NDArray[Any], depths: NDArray[Any]
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return the positions of the open nodes to count, and of those to gather."""
        rising = n_rows.argsort(kind="stable")
        n_rows, depths = n_rows[rising], depths[rising]
        few_passes = _FEW_PASSES * self.most_gathered
        fits = n_rows <= self.most_in_a_node
        is_small = fits & (
            n_rows * self.row_bytes <= self.layout.bytes_per_node + _BYTES_PER_SPLIT
        )
        wanted = fits if n_rows.sum() <= few_passes else is_small
        is_gathered = wanted & (np.cumsum(n_rows) <= self.most_gathered)

        waits = is_small if n_rows[is_small].sum() <= few_passes else is_gathered
        counted = np.flatnonzero(~is_gathered & ~waits)[::-1]
        if len(counted):
            counted = counted[: self.most_counted()]
        self._check_passes(n_rows, depths)
        return rising[counted], rising[is_gathered]

    def most_counted(self) -> int:
        if most := self.profile.budget.for_counts // self.layout.bytes_per_node:
            return most
        widest = max(self.profile.codings, key=lambda coding: coding.n_codes)
        remedy = "Lower max_bins" if widest.bins else "Leave it out if it is an ID"
        raise ValueError(
            f"The counts of one node take {size_text(self.layout.bytes_per_node)}, too "
            f"much for {self.profile.budget}: there are {len(self.layout.n_codes)} "
            f"columns and {self.layout.n_classes or 'no'} classes, and column "
            f"{widest.feature.name!r} has {widest.n_codes - 1:,} values or bins. "
            f"{remedy}, give fewer columns=, or raise memory."
        )

    def _check_passes(self, n_rows: NDArray[Any], depths: NDArray[Any]) -> None:
        """Give up as soon as it is plain that the passes would be too many."""
        self._largest.append((int(depths[-1]), int(n_rows[-1])))
        for_width = np.minimum(
            n_rows / max(self.most_gathered, 1),
            self.layout.bytes_per_node / self.profile.budget.for_counts,
        ).sum()
        for_depth = self._levels_to_go()
        if len(self._largest) + max(for_width / 2, for_depth) <= MOST_PASSES:
            return
        cause = (
            f"{len(n_rows):,} nodes with {n_rows.sum():,} rows are still to be split"
        )
        if for_depth > for_width:
            cause = f"its splits peel only a few rows off a node of {n_rows[-1]:,}"
        raise ValueError(
            f"The tree would need over {MOST_PASSES} passes over the source: at depth "
            f"{depths.max()}, {cause}. It is probably fitting noise. Set max_depth or "
            "min_samples_leaf, use PrunedID3Classifier or ID3ClassifierCV, or raise "
            f"{self.profile.budget}."
        )

    def _levels_to_go(self) -> float:
        """Say when the largest node will fit in memory, if it shrinks as it has.

        Now and then a split on noise does cut a node well, so only its last two
        stretches of levels together are taken for a trend.
        """
        depth, n_rows = self._largest[-1]
        earlier = [
            pair for pair in self._largest if pair[0] <= depth - 2 * _TREND_LEVELS
        ]
        if not earlier or n_rows <= self.most_in_a_node:
            return 0
        peeled = (earlier[-1][1] - n_rows) / (depth - earlier[-1][0])
        to_go = (n_rows - self.most_in_a_node) / max(peeled, 1)
        return min(to_go, self.max_depth - depth)
