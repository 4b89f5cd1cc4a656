"""Warn of numbers, dates and times that are about to be read as categories."""

import re
from collections import Counter
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._features.feature import Feature
from ..columns import subject_of
from ..messages import sample, warn

# These match `folded` text, as people and spreadsheets write it.
_CURRENCY = r"(?:[$€£¥₹]|usd|eur|gbp|chf)"
_DIGITS = (
    r"(?:\d+(?:[.,]\d*)?|[.,]\d+"
    # Thousands, or lakhs, have one separator throughout, and decimals another.
    r"|\d{1,3}(?P<mark>[.,'’ ])(?:\d{2,3}(?P=mark))*\d{3}(?:(?!(?P=mark))[.,]\d*)?)"
)
_NUMBER = re.compile(
    rf"['(]?[-+−–]?{_CURRENCY}? ?[-+−]?{_DIGITS}"
    rf"(?:e[-+]?\d+)? ?(?:%|{_CURRENCY})?[-)]?"
)
_UNIT = re.compile(r"(?<=\d) ?(?:°|[^\W\d_])(?:[^\W\d_]|/){0,9}[23]?\.?$")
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
_NUMBERS = ("numbers", "pandas.to_numeric")
_QUANTITIES = {
    ("dates", "pandas.to_datetime"): _DATE,
    ("times", "pandas.to_timedelta"): _TIME,
    _NUMBERS: _NUMBER,
}

_MOST_STRAYS = 0.1  # of the rows, in a column that is "nearly all" numbers
_FEWEST_MEASURES = 3
_MOST_CODES = 20  # whole numbers kept as text, up to this many, are taken for codes


def audit_quantities(
    feature: Feature, texts: list[str], codes: NDArray[Any], is_text: bool
) -> bool:
    """Warn if a column, with these `folded` categories, is nearly all quantities.

    Returns whether it is.
    """
    if not any(map(_STARTS_LIKE_A_QUANTITY.match, texts)):
        return False
    matches = {
        quantity: [bool(pattern.fullmatch(text)) for text in texts]
        for quantity, pattern in _QUANTITIES.items()
    }
    (noun, remedy), fits = max(matches.items(), key=lambda match: sum(match[1]))
    counts = np.bincount(codes[codes >= 0], minlength=len(texts))
    measures = _find_measures(texts, counts)
    if sum(measures) > sum(fits):
        noun, remedy = "numbers", "pandas.to_numeric, after taking off the unit"
        fits = [a or b for a, b in zip(measures, matches[_NUMBERS], strict=True)]
    if not any(fits):
        return False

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


def _find_measures(texts: list[str], counts: NDArray[Any]) -> list[bool]:
    """Mark the numbers that end in the column's unit, as "12 kg" does."""
    units = [match[0] if (match := _UNIT.search(text)) else "" for text in texts]
    commonest = [unit for unit, _ in Counter(filter(None, units)).most_common(3)]
    # Without a space, various letters after a number make a code, such as a seat's.
    usual = commonest[:1] + [unit for unit in commonest if unit.startswith(" ")]
    numbers = [
        text.removesuffix(unit) if unit in usual else ""
        for text, unit in zip(texts, units, strict=True)
    ]
    marks = [bool(_NUMBER.fullmatch(number)) for number in numbers]
    found = list(compress(numbers, marks))
    if len(found) < _FEWEST_MEASURES or _are_codes(found, counts[marks].sum()):
        return [False] * len(texts)
    return marks


def _are_codes(texts: list[str], n_rows: int) -> bool:
    return len(texts) <= min(_MOST_CODES, n_rows / 2) and all(map(str.isdigit, texts))
