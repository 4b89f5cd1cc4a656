"""Read sample weights and class weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .columns import kind_of
from .containers import from_any
from .messages import sample
from .ordered import read_ordered
from .targets import LARGEST_SCALE, SMALLEST_SCALE


def read_weights(sample_weight: Any, n_rows: int) -> NDArray[np.float64] | None:
    if sample_weight is None:
        return None
    array = from_any(sample_weight)
    if array.ndim == 0:
        array = np.full(n_rows, array)
    if array.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has shape {array.shape}, but X has {n_rows} rows. Give one "
            "weight for each row."
        )
    is_flags = array.dtype.kind == "b" or (
        array.dtype == object and all(isinstance(w, bool | np.bool_) for w in array)
    )
    if not is_flags and kind_of(array) != "numeric":
        raise ValueError("sample_weight must hold numbers. Convert it to float.")
    weights = read_ordered(array, "numeric", "sample_weight").values
    check_weights(weights, "sample_weight")
    return weights


def check_weights(weights: NDArray[np.float64], parameter: str) -> None:
    if not (weights >= 0).all():
        raise ValueError(
            f"{parameter} holds {weights[~(weights >= 0)][0]}, but weights must not be "
            "negative or missing. Use 0 to leave a row out."
        )
    largest = weights.max()
    if largest == 0:
        raise ValueError(
            f"{parameter} gives every row a weight of zero. Give some a positive one."
        )
    if not SMALLEST_SCALE <= largest <= LARGEST_SCALE:
        raise ValueError(
            f"The largest weight from {parameter} is {largest:g}, outside the "
            f"supported {SMALLEST_SCALE:g} to {LARGEST_SCALE:g}. Rescale the weights."
        )


def weigh_classes(
    class_weight: str | Mapping[Any, float],
    classes: NDArray[Any],
    labels: NDArray[np.int32],
    weights: NDArray[np.float64] | None,
) -> NDArray[np.float64]:
    """Return each row's weight times its class's."""
    if isinstance(class_weight, str):
        totals = np.bincount(labels, weights)
        factors = totals.sum() / (len(classes) * totals)
    else:
        known = classes.tolist()
        # A fold may lack a class, so an extra key is wrong only beside a lacking one.
        strangers = [label for label in class_weight if label not in known]
        if strangers and any(label not in class_weight for label in known):
            raise ValueError(
                f"class_weight has labels that y lacks: {sample(strangers)}. The "
                f"classes are {sample(known, 10)}; give a weight for each."
            )
        factors = np.array([class_weight.get(label, 1) for label in known], float)
    combined = factors[labels] if weights is None else factors[labels] * weights
    check_weights(combined, "class_weight")
    return combined
