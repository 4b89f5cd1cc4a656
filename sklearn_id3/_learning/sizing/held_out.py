"""Rows that trees were not grown on, and where they end in those trees."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..examples import Examples


@dataclass(frozen=True)
class HeldOut:
    """An entry may stand for many rows, which fare alike in every subtree."""

    nodes: NDArray[Any]
    """Where the entries end, in a row for each grown tree."""
    targets: NDArray[Any]
    weights: NDArray[np.float64]
    squared_weights: NDArray[np.float64]
    """Summed over the independent rows that an entry stands for."""
    groups: NDArray[Any] | None = None

    @classmethod
    def of(cls, nodes: NDArray[Any], examples: Examples) -> "HeldOut":
        weights, squared = examples.weights, examples.squared_weights
        if weights is None:
            weights = np.ones(len(examples.targets))
        if squared is None:
            squared = weights**2 / (1 if examples.sizes is None else examples.sizes)
        return cls(nodes, examples.targets, weights, squared, examples.groups)

    def by_class(self) -> "HeldOut":
        """Merge the entries of one class that end alike."""
        first, cell = self._number_cells(self.targets)
        weights: Any = np.bincount(cell, self.weights)
        squared: Any = np.bincount(cell, self.squared_weights)
        return HeldOut(
            self.nodes[:, first],
            self.targets[first],
            weights,
            squared,
            self._groups_of(first),
        )

    def by_moments(self) -> "HeldOut":
        """Replace the entries that end alike by two of the same mean and variance."""
        first, cell = self._number_cells()
        weights = np.bincount(cell, self.weights)
        means = np.bincount(cell, self.weights * self.targets) / weights
        scatter = np.bincount(cell, self.weights * (self.targets - means[cell]) ** 2)
        spread = np.sqrt(scatter / weights)
        return HeldOut(
            np.tile(self.nodes[:, first], 2),
            np.concatenate([means - spread, means + spread]),
            np.tile(weights / 2, 2),
            np.tile(np.bincount(cell, self.squared_weights) / 2, 2),
            self._groups_of(np.tile(first, 2)),
        )

    def normalised(self, balanced: bool) -> "HeldOut":
        """Make the weights sum to 1; if `balanced`, to the same in every class."""
        total = self.weights.sum()
        if balanced:
            totals = np.bincount(self.targets, self.weights)
            total = totals[self.targets] * np.count_nonzero(totals)
        squared = self.squared_weights / total / total
        return replace(self, weights=self.weights / total, squared_weights=squared)

    def _number_cells(self, *keys: Any) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Number the entries by their nodes, group and keys; find the first of each."""
        keys = (*self.nodes, *keys, *([] if self.groups is None else [self.groups]))
        combined = np.ravel_multi_index(keys, [key.max() + 1 for key in keys])
        return np.unique(combined, return_index=True, return_inverse=True)[1:]

    def _groups_of(self, entries: NDArray[np.intp]) -> NDArray[Any] | None:
        return None if self.groups is None else self.groups[entries]
