"""Warn of columns that name the rows instead of describing them."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._features.feature import Feature
from ..columns import subject_of
from ..messages import warn

_ID_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|index|key)|unnamed: 0)|.*[a-z](?:Id|ID)")

_FEWEST_ID_ROWS = 20
_ID_SHARE = 0.9  # distinct values per row

_FEWEST_NAMED_ROWS = 8
_WIDEST_SPAN = 3  # times the rows, so that a fold of the row numbers is still known
_CHANCE = 5e-4  # of no repeat, which the numbers 1 to 10 just fall below
_AGES, _YEARS = (3, 120), (1700, 2200)


def audit_identifier(feature: Feature, column: NDArray[Any], size: float) -> None:
    """Check for an ID so plain that it is reported whether or not a tree uses it."""
    if _is_plain_id(feature, column, size):
        _warn_of_plain_id(feature, len(feature.categories or column))


def audit_used_columns(
    features: Sequence[Feature],
    columns: Sequence[NDArray[Any]],
    used_positions: Iterable[int],
    size: float,
) -> None:
    """Check the columns that a tree splits on for row numbers and row names.

    `columns` are encoded, and hold `size` rows if a count stands for that many.
    """
    if len(features) == 1:
        return  # a lone column was chosen on purpose
    for j in used_positions:
        feature, column = features[j], columns[j]
        if size > len(column) or feature.ordered:
            continue
        if feature.is_categorical:
            is_id = len(feature.categories) == len(column) >= _FEWEST_NAMED_ROWS
        else:
            is_id = feature.kind == "numeric" and _are_row_numbers(column)
        if is_id and not _is_plain_id(feature, column, size):
            low, *_, high = feature.categories or (int(column.min()), int(column.max()))
            _warn_of_used_id(feature, low, high)


def audit_distinct_numbers(
    feature: Feature, low: float, high: float, n_rows: int, is_used: bool
) -> None:
    """Make either check above on a column known to hold distinct whole numbers."""
    if _is_named_as_id(feature, n_rows):
        if not is_used:
            _warn_of_plain_id(feature, n_rows)
    elif is_used and feature.kind == "numeric" and _lie_too_close(low, high, n_rows):
        _warn_of_used_id(feature, int(low), int(high))


def _warn_of_plain_id(feature: Feature, n_distinct: int) -> None:
    warn(
        f"{subject_of(feature.name)} looks like an ID: nearly every row has its own "
        f"value ({n_distinct} in all). A split on it fits the training rows and says "
        "nothing of new ones. Drop the column."
    )


def _warn_of_used_id(feature: Feature, low: Any, high: Any) -> None:
    warn(
        f"{subject_of(feature.name)} looks like an ID or a row number: every row has "
        f"its own value, from {low!r} to {high!r}. The tree splits on it, which fits "
        "the training rows and says nothing of new ones. Drop the column, unless it is "
        "a real measurement."
    )


def _is_plain_id(feature: Feature, column: NDArray[Any], size: float) -> bool:
    if feature.is_categorical:
        n_distinct = len(feature.categories)
        if n_distinct < _ID_SHARE * _FEWEST_ID_ROWS:
            return False
        n_present = size * int(np.count_nonzero(column >= 0)) / len(column)
        return n_present >= _FEWEST_ID_ROWS and n_distinct >= _ID_SHARE * n_present
    return (
        _is_named_as_id(feature, size)
        and _are_whole(column)
        and len(pd.unique(column)) >= size
    )


def _is_named_as_id(feature: Feature, size: float) -> bool:
    return bool(size >= _FEWEST_ID_ROWS and _ID_NAME.fullmatch(feature.column_name))


def _are_row_numbers(values: NDArray[np.float64]) -> bool:
    if not all(map(float.is_integer, values[:16].tolist())):  # spares most a pass
        return False
    low = float(values.min())
    return bool(
        _lie_too_close(low, float(values.max()), len(values))
        and _are_whole(values)
        and np.bincount((values - low).astype(np.intp)).max() == 1
    )


def _lie_too_close(low: float, high: float, n_rows: int) -> bool:
    """Return whether whole numbers lie too close to have escaped repeats by chance."""
    span = high - low + 1
    if not (low >= 0 and n_rows <= span <= _WIDEST_SPAN * n_rows):
        return False
    if any(first <= low and high <= last for first, last in (_AGES, _YEARS)):
        return False  # tables often have a row for each
    ways = math.lgamma(span + 1) - math.lgamma(span - n_rows + 1)
    return ways - n_rows * math.log(span) < math.log(_CHANCE)


def _are_whole(values: NDArray[np.float64]) -> bool:
    return np.array_equal(values, np.floor(values))
