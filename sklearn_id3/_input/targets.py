"""Read the target: class labels, or numbers."""

import datetime as dt
import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.exceptions import DataConversionWarning

from .._features.feature import EXACT_INTEGERS, Feature
from .._features.values import folded
from .audits.training import audit_spellings
from .columns import kind_of, kind_of_type, read_levels
from .containers import Array, from_any
from .encoding import codes_of, distinct_values
from .messages import sample
from .ordered import read_ordered
from .tables import read_table

# Within this range, squared sums of weighted targets neither overflow nor vanish.
SMALLEST_SCALE, LARGEST_SCALE = 1e-60, 1e60
# A NumPy text array pads each label to the longest, and so would every prediction.
WIDEST_LABEL = 1024  # bytes


def read_target(y: Any, n_rows: int, *, warn_of_table: bool = True) -> Array:
    """Check that y is one column of the right length."""
    if y is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None.")
    if issparse(y):
        raise TypeError("A sparse y is not supported. Pass y.toarray().ravel().")
    if isinstance(y, str):
        raise ValueError(
            f"y must hold the target's values, not a name: pass X[{y!r}], and drop "
            "that column from X."
        )
    is_table = len(getattr(y, "shape", ())) == 2
    array = y if is_table else from_any(y)
    shape = tuple(array.shape)
    if len(shape) == 2 and shape[1] == 1 and shape[0]:
        if warn_of_table:
            warnings.warn(
                "A column-vector y was passed when a 1d array was expected. Pass one "
                "column, such as frame[name] or y.ravel().",
                DataConversionWarning,
                stacklevel=2,
            )
        array = read_table(array).column(0)
    elif len(shape) != 1:
        raise ValueError(
            f"y should be a 1d array, but has shape {shape}. Fit one model for each "
            "target."
        )
    if len(array) != n_rows:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {n_rows} and {len(array)}. "
            "Give one target for each row."
        )
    return array


def encode_labels(array: Array) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """Return the sorted classes, in y's own kind, and each row's position in them."""
    levels = read_levels(array, "y")
    labels = distinct_values(levels)
    types = set(map(type, labels))
    if float in types:
        example = next(label for label in labels if type(label) is float)
        raise ValueError(
            f"Unknown label type: y is continuous; it holds {example!r}. Use "
            "ID3Regressor, or cut y into classes."
        )
    if len(types) > 1:
        examples = list({type(label): label for label in labels}.values())
        raise ValueError(
            f"Unknown label type: y mixes types, as in {sample(examples)}. Convert it "
            "to one type, for example with .astype(str)."
        )
    codes = codes_of(Feature("y", "categorical", labels), levels.values)
    positions = np.array([*codes, -1], np.int32).take(levels.codes)
    _refuse_gaps(positions < 0)

    if isinstance(array, np.ndarray) and array.dtype.kind in "biufUS":
        if array.dtype.itemsize <= WIDEST_LABEL:
            return np.array(labels, array.dtype.newbyteorder("=")), positions
    elif types == {pd.Timestamp} and _holds_dates(array):
        labels = tuple(label.date() for label in labels)
    classes = np.fromiter(labels, object)
    if types == {bool} or (
        types == {int} and -(2**63) <= labels[0] <= labels[-1] < 2**63
    ):
        was_float = (
            isinstance(array[0], float | np.floating) and labels[-1] <= EXACT_INTEGERS
        )
        classes = classes.astype(float if was_float else types.pop())
    return classes, positions


def _holds_dates(array: Array) -> bool:
    """Return whether a column of moments holds days, without a time of day."""
    if isinstance(array, pd.Categorical):
        array = array.categories
    if array.dtype == object:
        return set(map(type, array)) == {dt.date}
    return bool(array.dtype == "M8[D]")


def audit_labels(classes: NDArray[Any]) -> None:
    labels = classes.tolist()
    audit_spellings("The target y", labels, [folded(label) for label in labels])


def encode_numbers(array: Array) -> NDArray[np.float64]:
    """Return a regression target as floats."""
    if kind_of(array) != "numeric":
        values = read_levels(array, "y").in_use()
        misfits = [
            v
            for v in values
            if type(v) is not bool and kind_of_type(type(v)) != "numeric"
        ]
        if misfits:
            raise ValueError(
                f"y must be numeric, but holds {sample(misfits)}. Convert it to "
                "numbers, or use ID3Classifier."
            )
        array = np.asarray(pd.Series(array).astype(object))
    numbers = read_ordered(array, "numeric", "y").values
    _refuse_gaps(np.isnan(numbers))
    largest = np.abs(numbers).max()
    if largest > LARGEST_SCALE or 0 < largest < SMALLEST_SCALE:
        raise ValueError(
            f"The largest magnitude in y is {largest:g}, outside the supported "
            f"{SMALLEST_SCALE:g} to {LARGEST_SCALE:g}. Rescale y."
        )
    return numbers


def _refuse_gaps(gaps: NDArray[np.bool_]) -> None:
    if gaps.any():
        raise ValueError(
            f"The target y is missing (None or NaN) in {gaps.sum()} row(s), first at "
            f"position {gaps.argmax()}. Drop those rows, or fill them in."
        )
