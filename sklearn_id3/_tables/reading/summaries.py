"""What the survey keeps of one column. Summaries merge in any order."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..kernel import tally
from .arrow import blurred_values, kind_of_arrow, read_codes, read_floats, read_values
from .spans import Spans


@dataclass
class CategorySummary:
    rows: Counter[Any] = field(default_factory=Counter)
    """By canonical value, gaps aside."""
    orders: set[tuple[Any, ...]] = field(default_factory=set)
    """The lists of levels that came with an ordered type."""

    def add(self, column: Any, subject: str) -> None:
        codes, levels = read_codes(column)
        counts = count_codes(codes, len(levels))[1:]
        if getattr(column.type, "ordered", False):
            self.orders.add(tuple(read_values(levels, subject)))
        if not counts.all():
            levels, counts = levels.filter(counts > 0), counts[counts > 0]
        for value, n in zip(read_values(levels, subject), counts.tolist(), strict=True):
            self.rows[value] += n
        del self.rows[None]

    def settled(self) -> "CategorySummary":
        return self

    def merge(self, other: "CategorySummary") -> "CategorySummary":
        return CategorySummary(self.rows + other.rows, self.orders | other.orders)


@dataclass
class OrderedSummary:
    spans: Spans
    is_whole: bool = True
    has_repeats: bool = False
    """Whether any were met. Those in different batches may be missed."""
    blurred: Any = None
    """As `blurred_values`."""
    _waiting: list[NDArray[np.float64]] = field(default_factory=list)

    def add(self, column: Any, subject: str) -> None:
        values = read_floats(column, kind_of_arrow(column.type), subject)
        if self.blurred is None:
            self.blurred = blurred_values(column, values, subject)
        self.add_floats(values)

    def add_floats(self, values: NDArray[np.float64]) -> None:
        # Merging takes as long as there are spans, so small batches wait for more.
        self._waiting.append(values)
        if sum(map(len, self._waiting)) >= self.spans.most:
            self.settled()

    def settled(self) -> "OrderedSummary":
        values = np.concatenate([np.empty(0), *self._waiting])
        self._waiting = []
        values += 0.0  # -0.0 has bits of its own
        values.sort()
        values = values[: values.searchsorted(np.nan)]
        self.is_whole = self.is_whole and np.array_equal(values, np.floor(values))
        self.has_repeats = self.has_repeats or bool((values[1:] == values[:-1]).any())
        self.spans = self.spans.with_values(values)
        return self

    def merge(self, other: "OrderedSummary") -> "OrderedSummary":
        return OrderedSummary(
            self.spans.merge(other.spans),
            self.is_whole and other.is_whole,
            self.has_repeats or other.has_repeats,
            other.blurred if self.blurred is None else self.blurred,
        )


Summary = CategorySummary | OrderedSummary


def start_summary(type_: Any, is_declared: bool, most_spans: int) -> Summary | None:
    """Return None until a batch has a type."""
    if pa.types.is_null(type_):
        return None
    if is_declared or kind_of_arrow(type_) == "categorical":
        return CategorySummary()
    return OrderedSummary(Spans(most_spans))


def count_codes(codes: NDArray[Any], n_codes: int) -> NDArray[np.int64]:
    """Return the rows of each code, gaps first."""
    counts = np.zeros(n_codes + 1, np.int64)
    tally(codes, counts)
    return counts
