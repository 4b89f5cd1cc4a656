"""Warn of training columns that can be read, but probably not as they were meant."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._features.feature import Feature
from .._features.values import folded
from .columns import Ordered, rounded_integer, subject_of
from .messages import sample, warn

_CURRENCY = r"(?:[$€£¥₹]|usd|eur|gbp|chf)"
_NUMBER = re.compile(
    rf"['(]?[-+−–]?{_CURRENCY}? ?[-+−]?"
    r"[.,]?\d[\d.,'’ ]*"
    rf"(?:e[-+]?\d+)? ?(?:%|{_CURRENCY})?[-)]?"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}"
    rf"|\d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:,?[ t]\d.*)?"
    r"|\d{4}-(?:0[1-9]|1[0-2])"
)
_STARTS_LIKE_A_QUANTITY = re.compile(rf"[^a-z]|{_CURRENCY}|{_MONTH}")
_TIME = re.compile(r"(?:-?\d+ days?,? \+?)?\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?")
_GAP_MARK = re.compile(
    r"[-–—?.*_]*|#?n/?a|n\.a\.|nan|nat|null|none|missing|unknown|#.*[!?]"
)
_ID_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|index|key)|unnamed: 0)|.*[a-z](?:Id|ID)")

_QUANTITIES = [
    ("dates", "pandas.to_datetime", _DATE),
    ("times", "pandas.to_timedelta", _TIME),
    ("numbers", "pandas.to_numeric", _NUMBER),
]

_MOST_STRAYS = 0.1  # of the rows, in a column that is "nearly all" numbers
_MOST_CODES = 20  # whole numbers kept as text, up to this many, are taken for codes
_FEWEST_ID_ROWS = 20
_ID_SHARE = 0.9  # distinct values per row


def audit_categories(
    feature: Feature, codes: NDArray[Any], size: float, declared: bool, is_text: bool
) -> None:
    """Check a categorical column of `size` rows.

    It is `declared` in ``categorical_features``, or has a category dtype, or `is_text`.
    """
    texts = [folded(value) for value in feature.categories]
    subject = subject_of(feature.name)
    if not declared and _warn_if_misread(feature, texts, codes, is_text):
        return
    audit_spellings(subject, feature.categories, texts)
    if len(texts) < _ID_SHARE * _FEWEST_ID_ROWS:
        return
    n_present = size * np.count_nonzero(codes >= 0) / len(codes)
    if n_present >= _FEWEST_ID_ROWS and len(texts) >= _ID_SHARE * n_present:
        _warn_of_id(subject, len(texts))


def audit_spellings(subject: str, values: Sequence[Any], texts: list[str]) -> None:
    """Check for values whose `folded` texts are the same."""
    if len(set(texts)) == len(texts):
        return
    spellings: dict[str, list[Any]] = {}
    for text, value in zip(texts, values, strict=True):
        spellings.setdefault(text, []).append(value)
    twins = [sample(same) for same in spellings.values() if len(same) > 1]
    warn(
        f"{subject} has values that differ only in case, outer spaces or type: "
        f"{'; '.join(twins[:3])}. They count as different values. If they are one, "
        "clean them, for example with .astype('string').str.strip().str.lower()."
    )


def audit_ordered(feature: Feature, column: Ordered, size: float) -> None:
    subject, values = subject_of(feature.name), column.values
    if feature.kind == "numeric" and audit_integers(feature, column):
        return
    if column.unrounded is not None:
        present = ~np.isnan(values)
        if len(pd.unique(column.unrounded[present])) > len(pd.unique(values[present])):
            warn(
                f"{subject} has values too close to tell apart (numbers are read as "
                "float64, times to the microsecond), so no split can divide them. "
                "Subtract a common offset and pass numbers, or list the column in "
                "categorical_features."
            )
    if size >= _FEWEST_ID_ROWS and _ID_NAME.fullmatch(feature.column_name):
        n_distinct = len(pd.unique(values))
        if n_distinct >= size and np.array_equal(values, np.floor(values)):
            _warn_of_id(subject, n_distinct)


def audit_integers(feature: Feature, column: Ordered) -> bool:
    """Check for integers that float64 changes; return whether there are any."""
    integer = rounded_integer(column)
    if integer is not None:
        warn(
            f"{subject_of(feature.name)} holds integers past 2**53, such as {integer}, "
            "which float64 rounds, so close ones cannot be told apart. Subtract a "
            "common offset, or list the column in categorical_features."
        )
    return integer is not None


def audit_header(features: Sequence[Feature], columns: list[NDArray[Any]]) -> None:
    """Check for a misread header, and for a row of column names among the data."""
    first = features[0].column_name
    if first.startswith("sep=") or (
        len(features) == 1 and re.search(r"[;\t].*[;\t]", first)
    ):
        warn(
            f"Column {first!r} has a name that suggests a misread file. Read it with "
            "the right sep= and skiprows=."
        )
    pairs = zip(features, columns, strict=True)
    text = [(f, codes) for f, codes in pairs if f.is_categorical and f.all_text]
    if len(text) < max(2, len(features) / 2):
        return
    repeats_names = all(f.name in f.codes for f, _ in text)
    row = (
        int(np.argmax(text[0][1] == text[0][0].codes[text[0][0].name]))
        if repeats_names
        else 0
    )
    for feature, codes in text:
        if repeats_names:
            is_odd = codes[row] == feature.codes[feature.name]
        else:
            is_odd = (
                len(codes) >= max(10, 3 * len(feature.categories)) and codes[0] >= 0
            )
            is_odd = is_odd and np.count_nonzero(codes == codes[0]) == 1
        if not is_odd:
            return
    values = [feature.categories[codes[row]] for feature, codes in text]
    warn(
        f"Row {row} looks like a header that was read as data: columns "
        f"{sample([feature.name for feature, _ in text])} hold {sample(values)} there. "
        "Drop the row, or read the file with the right header= or skiprows=."
    )


def _warn_of_id(subject: str, n_distinct: int) -> None:
    warn(
        f"{subject} looks like an ID: nearly every row has its own value ({n_distinct} "
        "in all). A split on it fits the training rows and says nothing of new ones. "
        "Drop the column."
    )


def _warn_if_misread(
    feature: Feature, texts: list[str], codes: NDArray[Any], is_text: bool
) -> bool:
    """Warn if a categorical column is nearly all numbers or dates."""
    if not any(map(_STARTS_LIKE_A_QUANTITY.match, texts)):
        return False
    found = next((q for q in _QUANTITIES if any(map(q[2].fullmatch, texts))), None)
    if found is None:
        return False
    noun, remedy, pattern = found
    fits = [bool(pattern.fullmatch(text)) for text in texts]

    counts = np.bincount(codes[codes >= 0], minlength=len(texts))
    strays = [i for i, fit in enumerate(fits) if not fit]
    unexplained = counts[[i for i in strays if not _GAP_MARK.fullmatch(texts[i])]].sum()
    n_fitting = counts[fits].sum()
    is_one_slip = unexplained == 1 and n_fitting >= 4
    has_many = sum(fits) > _MOST_CODES
    is_own_mark = has_many and len(strays) <= 2  # such as "n.d." or "<0.1"
    are_few = unexplained <= _MOST_STRAYS * (n_fitting + unexplained)
    if not (are_few or is_one_slip or is_own_mark) or not (is_text or has_many):
        return False

    if strays:
        cause = f"it also holds {sample([feature.categories[i] for i in strays])}"
        if codes[0] in strays and counts[codes[0]] == 1 and unexplained:
            cause += ", and the first row may be a header"
    elif not is_text or _are_codes(texts, n_fitting):
        return False
    else:
        written = [v for v in feature.categories if isinstance(v, str)]
        written = written or list(map(str, feature.categories))
        odd = [v for v in written if not v.replace(".", "", 1).lstrip("-").isdigit()]
        cause = f"they are not stored as {noun}, as in {sample((odd or written)[:2])}"
    warn(
        f"{subject_of(feature.name)} is nearly all {noun} but is read as categories, "
        f"since {cause}. Convert it with {remedy}, or read the file with the right "
        "na_values=, decimal=, thousands=, parse_dates= or header=. If it is "
        "categorical, list it in categorical_features."
    )
    return True


def _are_codes(texts: list[str], n_rows: int) -> bool:
    return len(texts) <= min(_MOST_CODES, n_rows / 2) and all(map(str.isdigit, texts))
