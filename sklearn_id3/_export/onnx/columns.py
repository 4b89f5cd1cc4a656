"""A feature as an ONNX input: the type of its tensor, and its values as doubles."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._features.feature import EXACT_INTEGERS, Feature
from ..portable import (
    UnwritableError,
    check_unicode,
    families,
    microseconds,
    mixed_types,
    spellings,
    writing,
)


@dataclass(frozen=True)
class Column:
    """How the graph tells a column's categories apart, if it has any."""

    points: NDArray[np.float64]
    """The double that stands for each category."""
    codes: dict[str, int] | None = None
    """If the column comes as text, the point of each text. A gap's is the last."""


def read_column(feature: Feature, missing_text: str) -> Column:
    subject, categories = f"column {feature.name!r}", feature.categories
    with writing(subject, "ONNX", "Convert the column to text"):
        if len(examples := families(categories)) > 1:
            raise mixed_types(examples)
        if not holds_text(feature):
            return Column(np.array(list(map(_as_double, categories)), np.float64))
    with writing(subject, "ONNX", "Replace such values"):
        codes = {
            check_text(text): code
            for code, category in enumerate(categories)
            for text in spellings(category)
        }
    if missing_text in codes:
        raise ValueError(
            f"missing_text={missing_text!r} stands for a gap, but it is also a "
            f"category of {subject}. Choose text that no column holds, such as "
            "missing_text='<gap>'."
        )
    codes[missing_text] = len(categories)
    return Column(np.arange(len(categories), dtype=np.float64), codes)


def holds_text(feature: Feature) -> bool:
    return any(isinstance(value, str | pd.Interval) for value in feature.categories)


def check_text(text: str) -> str:
    # onnxruntime reads and writes some strings only up to it.
    if "\0" in text:
        raise UnwritableError(f"text with a NUL character, such as {text!r}")
    return check_unicode(text)


def _as_double(value: Any) -> float:
    is_time = isinstance(value, pd.Timestamp | pd.Timedelta)
    number = microseconds(value) if is_time else value
    if abs(number) >= EXACT_INTEGERS:
        raise UnwritableError(
            f"{value}, which a double cannot tell from its neighbours"
        )
    return float(number)
