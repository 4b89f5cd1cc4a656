"""Encoded training rows: what the learner takes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._features.feature import Feature

Map = Callable[..., Iterable[Any]]  # the built-in, or a thread pool's


@dataclass(frozen=True)
class Examples:
    """Encoded rows with their targets. Every weight is positive."""

    features: tuple[Feature, ...]
    columns: list[NDArray[Any]]
    targets: NDArray[Any]
    """int32 positions in `classes`, or float64 for regression."""
    classes: NDArray[Any] | None
    weights: NDArray[np.float64] | None = None
    sizes: NDArray[np.float64] | None = None
    """What each row counts for in size limits and pruning. None stands for ones."""

    @property
    def total_weight(self) -> float:
        return float(len(self.targets) if self.weights is None else self.weights.sum())

    @property
    def total_size(self) -> float:
        return float(len(self.targets) if self.sizes is None else self.sizes.sum())

    def take(self, rows: NDArray[Any]) -> "Examples":
        return replace(
            self,
            columns=[column[rows] for column in self.columns],
            targets=self.targets[rows],
            weights=None if self.weights is None else self.weights[rows],
            sizes=None if self.sizes is None else self.sizes[rows],
        )
