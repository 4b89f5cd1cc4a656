"""Warn of training columns that can be read, but probably not as they were meant."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._features.feature import Feature
from ..._features.values import folded
from ..columns import subject_of
from ..messages import sample, warn
from ..ordered import Ordered, rounded_integer
from .identifiers import audit_identifier
from .quantities import audit_quantities


def audit_categories(
    feature: Feature, codes: NDArray[Any], size: float, declared: bool, is_text: bool
) -> None:
    """Check a categorical column of `size` rows.

    It is `declared` in ``categorical_features``, or has a category dtype, or `is_text`.
    """
    texts = [folded(value) for value in feature.categories]
    subject = subject_of(feature.name)
    if not declared and audit_quantities(feature, texts, codes, is_text):
        return
    audit_spellings(subject, feature.categories, texts)
    audit_identifier(feature, codes, size)


def audit_spellings(subject: str, values: Sequence[Any], texts: list[str]) -> None:
    """Check for values whose `folded` texts are the same, a final period aside."""
    texts = [text.removesuffix(".") or text for text in texts]
    if len(set(texts)) == len(texts):
        return
    spellings: dict[str, list[Any]] = {}
    for text, value in zip(texts, values, strict=True):
        spellings.setdefault(text, []).append(value)
    twins = [sample(same) for same in spellings.values() if len(same) > 1]
    warn(
        f"{subject} has values that differ only in case, outer spaces or type, or by a "
        f"final period: {'; '.join(twins[:3])}. They count as different values. If "
        "they are one, clean them, for example with "
        ".astype('string').str.strip().str.lower().str.removesuffix('.')."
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
    audit_identifier(feature, values, size)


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
