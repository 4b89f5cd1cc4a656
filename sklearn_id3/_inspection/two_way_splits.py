"""List a column's splits in two: at each threshold, or each value against the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._features.feature import Feature
from .._features.thresholds import Threshold
from .._features.values import MISSING_TEXT
from .._learning.examples import Examples
from .._learning.growing.one_split import only_column
from .._learning.presort.dataset import as_floats
from .._learning.splitting.candidates import amounts
from .._learning.splitting.threshold_finder import midpoint

_CELLS_AT_ONCE = 2**18
_LONGEST_GROUP = 10


@dataclass(frozen=True)
class Batch:
    """Some splits of one column."""

    names: list[str]
    thresholds: NDArray[np.float64]
    """Infinite where there is none."""
    tables: NDArray[np.float64]
    """By split and branch, as `score_splits` takes them."""


class TwoWaySplits:
    """The splits of one column at a node. `everything` rounds their thresholds."""

    def __init__(self, examples: Examples, everything: Examples, j: int) -> None:
        self.feature: Feature = examples.features[j]
        self.is_ordered = self.feature.ordered or not self.feature.is_categorical
        self._examples, self._training_column = examples, everything.columns[j]
        alone = only_column(examples, j).ranked()
        column = as_floats(alone.features[0], alone.columns[0])
        self._values, self._a_row_of, self._value_of_row = np.unique(
            column, return_index=True, return_inverse=True
        )

    def batches(self) -> Iterator[Batch]:
        """Count the splits' branches, some at a time, since classes may be many."""
        by_value = amounts(self._examples, self._value_of_row)
        total, n = by_value.sum(axis=0), len(self._values)
        n_splits = n if n > 2 and not self.is_ordered else n - 1
        before, step = 0 * total, 1 + _CELLS_AT_ONCE // len(total)
        for start in range(0, n_splits, step):
            stop = min(start + step, n_splits)
            left = by_value[start:stop].toarray()
            if not self.is_ordered:
                names = list(map(self._name_against_the_rest, range(start, stop)))
                yield Batch(
                    names, np.full(len(left), np.inf), self._tables(left, total)
                )
                continue
            left = before + left.cumsum(axis=0)
            before = left[-1]
            pairs = self._values[start:stop], self._values[start + 1 : stop + 1]
            cuts = np.where(np.isnan(pairs[1]), np.inf, list(map(midpoint, *pairs)))
            names = list(map(self._name_at, cuts.tolist()))
            yield Batch(names, cuts, self._tables(left, total))
            if np.isnan(self._values[-1]) and (m := np.isfinite(cuts).sum()):
                names = [f"{name} or {MISSING_TEXT}" for name in names[:m]]
                left = left[:m] + by_value[[n - 1]].toarray()
                yield Batch(names, cuts[:m], self._tables(left, total))

    def name(self, split: dict[str, Any]) -> str:
        """Name a split that a search has found, as its row in `batches` would be."""
        if not self.is_ordered:
            branch = split["branches"][self._a_row_of]
            order = branch.argsort(kind="stable")
            groups = np.split(order, np.flatnonzero(np.diff(branch[order])) + 1)
            if len(groups) == 2 and len(groups[1]) == 1 < len(groups[0]):
                groups.reverse()
            return _braced([self._group_text(g, len(g)) for g in groups])
        if len(split.get("cuts", ())) and split["n_branches"] > 2:
            return f"{split['n_branches']} buckets"
        name = self._name_at(split["threshold"], split.get("is_given", False))
        return f"{name} or {MISSING_TEXT}" if split["default_branch"] == 0 else name

    def _tables(self, left: NDArray[Any], total: NDArray[Any]) -> NDArray[np.float64]:
        right = total - left
        right[:, -2:] = right[:, -2:].clip(0)  # against rounding
        if self._examples.classes is not None:
            right[:, :-2] = right[:, :-2].clip(0, right[:, -2:-1])
        return np.stack([left, right], axis=1)

    def _name_at(self, threshold: float, is_given: bool = False) -> str:
        if threshold == np.inf:
            return f"is not {MISSING_TEXT}"
        if self.feature.ordered:
            return f"<= {self._category_text(threshold)}"
        values = self._training_values
        i = values.searchsorted(threshold, "right")
        cut = Threshold(threshold, values.item(i - 1), values.item(i))
        return f"<= {cut.text(self.feature, 'unrounded' if is_given else 'midpoint')}"

    @cached_property
    def _training_values(self) -> NDArray[np.float64]:
        return np.sort(self._training_column)

    def _name_against_the_rest(self, lone: int) -> str:
        n = len(self._values)
        rest = [v for v in range(min(n, _LONGEST_GROUP + 1)) if v != lone]
        return _braced([self._group_text([lone], 1), self._group_text(rest, n - 1)])

    def _group_text(self, first: Any, n_values: int) -> str:
        if n_values > _LONGEST_GROUP:
            return f"{n_values} values"
        return ", ".join(map(self._category_text, self._values[first]))

    def _category_text(self, code: float) -> str:
        if code == len(self.feature.categories):
            return MISSING_TEXT
        return self.feature.category_text(self.feature.categories[int(code)])


def _braced(groups: Sequence[str]) -> str:
    if len(groups) > _LONGEST_GROUP:
        return f"{len(groups)} branches"
    return f"{{{' | '.join(groups)}}}"
