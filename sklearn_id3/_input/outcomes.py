"""Read the labels that a fitted classifier is scored against."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._features.values import canonical
from .audits.mismatch import are_too_many, expected_unseen
from .containers import Array
from .messages import sample, warn
from .targets import encode_labels, read_target


def read_outcomes(
    y: Any, n_rows: int, classes: NDArray[Any], n_trained: float
) -> NDArray[np.intp]:
    """Return each true label's position in `classes`, or -1; warn of too many -1."""
    target = read_target(y, n_rows, warn_of_table=False)  # as scikit-learn's metrics
    positions, strangers = find_labels(target, classes)
    if not strangers:
        return positions

    known, n_strangers = classes.tolist(), int((positions < 0).sum())
    finding = (
        f"The target y holds labels not seen in training in {n_strangers} of {n_rows} "
        f"rows: {sample(strangers)}. The classes are {sample(known)}."
    )
    remedy = "Prepare y as it was for training."
    if isinstance(strangers[0], str) != isinstance(known[0], str):
        raise ValueError(f"{finding} Text never equals another type. {remedy}")
    expected = expected_unseen(len(known), n_trained)
    if n_strangers == n_rows or are_too_many(n_strangers, n_rows, expected):
        warn(f"{finding} Those rows count as errors. {remedy}")
    return positions


def find_labels(
    array: Array, classes: NDArray[Any]
) -> tuple[NDArray[np.intp], list[Any]]:
    """Return each label's position in `classes`, or -1, and the labels not there."""
    known = {canonical(label): k for k, label in enumerate(classes.tolist())}
    labels, rows = encode_labels(array)
    positions = np.array([known.get(canonical(v), -1) for v in labels.tolist()])
    return positions[rows], labels[positions < 0].tolist()
