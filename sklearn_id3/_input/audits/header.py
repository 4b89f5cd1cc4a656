"""Warn of a table whose header was misread."""

import re
from collections.abc import Sequence
from itertools import filterfalse, islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._features.feature import Feature
from ..messages import sample, warn

Coded = tuple[Feature, NDArray[Any]]

_NUMBER = re.compile(r"-?\d*\.?\d+")
_REPEAT_MARK = re.compile(r"(?:\.|_duplicated_)\d+$")  # pandas' and polars'


def audit_header(features: Sequence[Feature], columns: list[NDArray[Any]]) -> None:
    first = features[0].column_name
    is_unsplit = len(features) == 1 and re.search(r"[;\t].*[;\t]", first)
    if first.startswith("sep=") or is_unsplit:
        warn(
            f"Column {first!r} has a name that suggests a misread file. Read it with "
            "the right sep= and skiprows=."
        )

    pairs = list(zip(features, columns, strict=True))
    text = [
        (f, codes)
        for f, codes in pairs
        if f.is_categorical and not f.ordered and set(map(type, f.categories)) <= {str}
    ]
    if len(text) >= max(2, len(features) / 2):
        row = 0 if all(map(_starts_oddly, text)) else _row_of_names(text)
        if row is not None:
            values = [feature.categories[codes[row]] for feature, codes in text]
            warn(
                f"Row {row} looks like a header that was read as data: columns "
                f"{sample([feature.name for feature, _ in text])} hold "
                f"{sample(values)} there. Drop the row, or read the file with the "
                "right header= or skiprows=."
            )
            return
    if _are_names_a_row(pairs):
        warn(
            f"The column names {sample([f.name for f in features])} look like a row "
            "of data. If the file has no header, read it with header=None."
        )


def _starts_oddly(column: Coded) -> bool:
    """Return whether the first value is unique in a column of repeating values."""
    feature, codes = column
    repeats = len(codes) >= max(10, 3 * len(feature.categories))
    return bool(repeats and codes[0] >= 0 and np.count_nonzero(codes == codes[0]) == 1)


def _row_of_names(columns: list[Coded]) -> int | None:
    """Find a row that repeats the names, as joining files leaves behind.

    It is an ordinary row if there are many such, or if other rows hold some names too.
    """
    if not all(feature.name in feature.codes for feature, _ in columns):
        return None
    is_name = np.array([codes == f.codes[f.name] for f, codes in columns])
    is_names = is_name.all(axis=0)
    is_apart = (is_name == is_names).all(axis=1).mean() > 0.5
    return int(is_names.argmax()) if is_apart and 0 < is_names.mean() < 0.1 else None


def _are_names_a_row(columns: list[Coded]) -> bool:
    """Return whether most columns could hold their own name as a value."""
    names = [feature.name for feature, _ in columns if isinstance(feature.name, str)]
    if len(names) < max(3, len(columns)) or _are_a_sequence(names):
        return False
    misfits = filterfalse(None, map(_could_hold, columns, names))
    return not list(islice(misfits, len(columns) // 4, len(columns) // 4 + 1))


def _are_a_sequence(names: list[str]) -> bool:
    """Return whether the names count up, as 0, 1, 2 and a, b, c do."""
    if all(map(_NUMBER.fullmatch, names)):
        return all(float(a) < float(b) for a, b in pairwise(names))
    return all(len(name) == 1 for name in names) and names == sorted(names)


def _could_hold(column: Coded, name: str) -> bool:
    feature, values = column
    spellings = {name, _REPEAT_MARK.sub("", name)}
    if feature.is_categorical:
        # A column of ticks may hold nothing but its name.
        return len(feature.codes) > 1 and any(s in feature.codes for s in spellings)
    numbers = [float(s) for s in spellings if _NUMBER.fullmatch(s.strip())]
    return any(np.fmin.reduce(values) <= n <= np.fmax.reduce(values) for n in numbers)
