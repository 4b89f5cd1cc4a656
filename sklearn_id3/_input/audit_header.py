"""Warn of a table whose header was misread."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._features.feature import Feature
from .messages import sample, warn

Coded = tuple[Feature, NDArray[Any]]


def audit_header(features: Sequence[Feature], columns: list[NDArray[Any]]) -> None:
    first = features[0].column_name
    is_unsplit = len(features) == 1 and re.search(r"[;\t].*[;\t]", first)
    if first.startswith("sep=") or is_unsplit:
        warn(
            f"Column {first!r} has a name that suggests a misread file. Read it with "
            "the right sep= and skiprows=."
        )

    pairs = zip(features, columns, strict=True)
    text = [
        (f, codes)
        for f, codes in pairs
        if f.is_categorical and f.all_text and not f.ordered
    ]
    if len(text) < max(2, len(features) / 2):
        return
    row = 0 if all(map(_starts_oddly, text)) else _row_of_names(text)
    if row is not None:
        values = [feature.categories[codes[row]] for feature, codes in text]
        warn(
            f"Row {row} looks like a header that was read as data: columns "
            f"{sample([feature.name for feature, _ in text])} hold {sample(values)} "
            "there. Drop the row, or read the file with the right header= or skiprows=."
        )


def _starts_oddly(column: Coded) -> bool:
    """Return whether the first value is unique in a column of repeating values."""
    feature, codes = column
    repeats = len(codes) >= max(10, 3 * len(feature.categories))
    return bool(repeats and codes[0] >= 0 and np.count_nonzero(codes == codes[0]) == 1)


def _row_of_names(columns: list[Coded]) -> int | None:
    """Find a row that repeats the names, as joining files leaves behind.

    Many such rows are no accident: a column `a` may well hold the value "a".
    """
    if not all(feature.name in feature.codes for feature, _ in columns):
        return None
    is_names = np.all([codes == f.codes[f.name] for f, codes in columns], axis=0)
    return int(is_names.argmax()) if 0 < is_names.mean() < 0.1 else None
