"""Every feature's best split at one node, as the learner itself finds them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._features.feature import Feature
from .criteria import Criterion
from .dataset import Dataset, Examples
from .growth import let_signals_in
from .search import Search
from .settings import Settings


@dataclass(frozen=True)
class Survey:
    """What the search makes of some rows taken as one node."""

    impurity: float
    stop: str | None
    """Why the node would be a leaf, as in `search.STOPS`."""
    best: int
    """The feature that would split the node, or -1."""
    splits: list[dict[str, Any]]
    """For each feature, the fields of `Split`, its threshold and each row's branch."""

    def column(self, field: str) -> NDArray[np.float64]:
        return np.array([split[field] for split in self.splits], float)

    @property
    def remaining(self) -> NDArray[np.float64]:
        """The mean impurity of each split's branches, by the criterion's measure."""
        return np.maximum(self.impurity - self.column("fall"), 0)


def survey(examples: Examples, settings: Settings, depth: int = 0) -> Survey:
    return Survey(*Search(Dataset(examples), settings, let_signals_in).survey(depth))


def partitioned(examples: Examples, partitions: list[NDArray[Any]]) -> Examples:
    """Replace the columns by categorical ones: each row's branch in some splits."""
    features = tuple(
        Feature(j, "categorical", tuple(range(int(branches.max()) + 1)))
        for j, branches in enumerate(partitions)
    )
    return replace(examples, features=features, columns=partitions)


def measure(examples: Examples, criterion: Criterion) -> Survey:
    """Score each column's split by a criterion, under no limits."""
    return survey(examples, Settings(criterion))
