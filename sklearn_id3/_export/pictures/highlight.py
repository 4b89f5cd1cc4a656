"""The path of the one row that a picture highlights."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from ..._estimators.unwrap import Unwrapped
from ..._input.containers import from_any
from ..._tree.walk import path_to

_EXPECTED = "highlight must be one row: a one-row table, a Series or a list of values"


def highlighted_path(model: Unwrapped, row: Any) -> list[int]:
    """Return the nodes that the row passes, from the root; none without a row."""
    if row is None:
        return []
    (node,) = model.estimator.apply(model.transform(_as_table(model, row)))
    return path_to(model.estimator.tree_, int(node))


def _as_table(model: Unwrapped, row: Any) -> Any:
    if isinstance(row, pd.Series) and not row.index.equals(pd.RangeIndex(len(row))):
        # Not `to_frame().T`: a Pipeline's steps may choose their columns by dtype.
        return pd.DataFrame([row.tolist()], columns=row.index)
    shape = row.shape if hasattr(row, "shape") else from_any(row).shape
    if len(shape) == 1:
        return _table_of_values(model, list(from_any(row)))
    if len(shape) != 2:
        raise TypeError(f"{_EXPECTED}; got {type(row).__name__}.")
    if shape[0] != 1:
        raise ValueError(f"{_EXPECTED}; got {shape[0]} rows.")
    return row


def _table_of_values(model: Unwrapped, values: list[Any]) -> Any:
    first_step = [*model.transformers, model.estimator][0]
    n_columns = getattr(first_step, "n_features_in_", len(values))
    if len(values) != n_columns:
        raise ValueError(
            f"highlight has {len(values)} values, but the model takes {n_columns} "
            "columns."
        )
    if (names := _input_names(model)) is not None:
        return pd.DataFrame([values], columns=names)
    return np.array([values], dtype=object)


def _input_names(model: Unwrapped) -> list[Hashable] | None:
    if model.transformers:
        names = getattr(model.transformers[0], "feature_names_in_", None)
        return None if names is None else list(names)
    features = model.estimator.tree_.features
    return [feature.name for feature in features] if features[0].named else None
