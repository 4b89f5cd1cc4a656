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

    @classmethod
    def of(cls, nodes: NDArray[Any], examples: Examples) -> "HeldOut":
        weights, squared = examples.weights, examples.squared_weights
        if weights is None:
            weights = np.ones(len(examples.targets))
        if squared is None:
            squared = weights**2 / (1 if examples.sizes is None else examples.sizes)
        return cls(nodes, examples.targets, weights, squared)

    def by_class(self) -> "HeldOut":
        """Merge the entries of one class that end alike."""
        first, cell = _number_cells([*self.nodes, self.targets])
        sums: Any = (np.bincount(cell, w) for w in (self.weights, self.squared_weights))
        return HeldOut(self.nodes[:, first], self.targets[first], *sums)

    def by_moments(self) -> "HeldOut":
        """Replace the entries that end alike by two of the same mean and variance."""
        first, cell = _number_cells(self.nodes)
        weights = np.bincount(cell, self.weights)
        means = np.bincount(cell, self.weights * self.targets) / weights
        scatter = np.bincount(cell, self.weights * (self.targets - means[cell]) ** 2)
        spread = np.sqrt(scatter / weights)
        return HeldOut(
            np.tile(self.nodes[:, first], 2),
            np.concatenate([means - spread, means + spread]),
            np.tile(weights / 2, 2),
            np.tile(np.bincount(cell, self.squared_weights) / 2, 2),
        )

    def normalised(self, balanced: bool) -> "HeldOut":
        """Make the weights sum to 1; if `balanced`, to the same in every class."""
        total = self.weights.sum()
        if balanced:
            totals = np.bincount(self.targets, self.weights)
            total = totals[self.targets] * np.count_nonzero(totals)
        squared = self.squared_weights / total / total
        return replace(self, weights=self.weights / total, squared_weights=squared)


def _number_cells(keys: Any) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return an entry for each combination of the keys, and each entry's number."""
    combined = np.ravel_multi_index(tuple(keys), [key.max() + 1 for key in keys])
    return np.unique(combined, return_index=True, return_inverse=True)[1:]
