"""Turn a table into encoded columns: learn its features, or apply a model's."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._features.feature import GAP, UNSEEN, Feature
from .._features.values import identities, identity, loose_key, sort_values
from .audits.header import audit_header
from .audits.mismatch import report_unseen
from .audits.training import audit_categories, audit_integers, audit_ordered
from .columns import (
    Levels,
    kind_of,
    kind_of_type,
    read_levels,
    subject_of,
)
from .containers import Array
from .messages import sample
from .ordered import Ordered, read_ordered
from .tables import Table

_WORTH_KEEPING = 1000  # rows, above which checking codes beats translating them


def learn_features(
    table: Table,
    declared: Sequence[bool],
    audited_size: float | None,
    map_: Callable[..., Iterable[Any]] = map,
    orders: Mapping[int, tuple[Any, ...]] | None = None,
) -> tuple[tuple[Feature, ...], list[NDArray[Any]]]:
    """Return the table's features and its encoded columns.

    Doubtful columns are warned of unless `audited_size`, the row count, is None.
    `orders` holds the levels of the ordered categorical columns, by position.
    """
    named, orders = table.names is not None, orders or {}

    def learn(j: int, array: Array) -> tuple[Feature, Any, bool]:
        name = table.name(j)
        if j in orders:
            feature = Feature(name, "categorical", orders[j], named=named, ordered=True)
            return feature, _encode_in_order(feature, array), False
        kind = "categorical" if declared[j] else kind_of(array)
        if kind != "categorical":
            ordered = read_ordered(array, kind, subject_of(name))
            return Feature(name, kind, (), ordered.timezone, named), ordered, False
        levels = read_levels(array, subject_of(name))
        feature = Feature(name, "categorical", distinct_values(levels), named=named)
        codes = recode(levels, codes_of(feature, levels.values))
        return feature, codes, not isinstance(array, pd.Categorical)

    positions = range(table.n_columns)
    features, columns = [], []
    learnt = map_(learn, positions, map(table.column, positions))
    for j, (feature, column, is_text) in enumerate(learnt):
        features.append(feature)
        columns.append(column.values if isinstance(column, Ordered) else column)
        if audited_size is None or feature.ordered:
            continue
        if isinstance(column, Ordered):
            audit_ordered(feature, column, audited_size)
        else:
            audit_categories(feature, column, audited_size, declared[j], is_text)
    if audited_size is not None:
        audit_header(features, columns)
    return tuple(features), columns


def _encode_in_order(feature: Feature, array: Array) -> NDArray[Any]:
    levels = read_levels(array, subject_of(feature.name))
    if lacking := [v for v in levels.in_use() if identity(v) not in feature.codes]:
        raise ValueError(
            f"{subject_of(feature.name)} holds {sample(lacking)}, which its list in "
            f"ordered_features lacks: {sample(feature.categories)}. Add each value at "
            "its place in the list, or replace it with a gap."
        )
    return recode(levels, codes_of(feature, levels.values))


def distinct_values(levels: Levels) -> tuple[Any, ...]:
    """Return the values that rows hold, each once and in order."""
    values = levels.in_use()
    distinct = dict(zip(identities(values), values, strict=True))
    return tuple(sort_values(list(distinct.values())))


def codes_of(feature: Feature, values: list[Any]) -> list[int]:
    known = feature.codes
    return [GAP if v is None else known.get(v, UNSEEN) for v in identities(values)]


def recode(levels: Levels, new_codes: list[int]) -> NDArray[Any]:
    """Give each row its level's new code, in the narrowest type that holds them."""
    most = max(new_codes, default=0)
    dtype = np.int8 if most < 2**7 else np.int16 if most < 2**15 else np.int32
    codes = levels.codes
    if (
        len(codes) > _WORTH_KEEPING
        and codes.dtype == dtype
        and new_codes == list(range(len(new_codes)))
        # The core trusts codes, and pandas lets a caller skip their validation.
        and GAP <= codes.min() <= codes.max() <= most
    ):
        return np.ascontiguousarray(codes)
    return np.array([*new_codes, GAP], dtype).take(codes)


def encode(
    feature: Feature, array: Array, refuse_unseen: bool, n_trained: float | None = None
) -> NDArray[Any]:
    """Encode a column of new data as the feature's training column was.

    Given the number of training rows, it warns of more new values than they suggest.
    """
    if feature.is_categorical:
        return _encode_categories(feature, array, refuse_unseen, n_trained)
    if kind_of(array) != feature.kind:
        array = _as_kind(feature, array)
    column = read_ordered(array, feature.kind, subject_of(feature.name))
    if feature.kind == "numeric":
        audit_integers(feature, column)
    is_zoned = feature.timezone is not None
    if is_zoned != (column.timezone is not None) and not np.isnan(column.values).all():
        had = "a time zone" if is_zoned else "no time zone"
        raise ValueError(
            f"{subject_of(feature.name)} had {had} in training, unlike here. Make them "
            "agree with .dt.tz_localize()."
        )
    return column.values


def _encode_categories(
    feature: Feature, array: Array, refuse_unseen: bool, n_trained: float | None
) -> NDArray[Any]:
    if len(array) == 1 and type(text := array[0]) is str and text in feature.codes:
        return np.array([feature.codes[text]], np.int32)  # halves the cost of one row
    levels = read_levels(array, subject_of(feature.name))
    codes = codes_of(feature, levels.values)
    if UNSEEN in codes and feature.types == {"bool"}:
        # Numeric arrays hold a boolean column as 0 and 1.
        values = [
            bool(v) if type(v) is int and v in (0, 1) else v for v in levels.values
        ]
        levels, codes = Levels(levels.codes, values), codes_of(feature, values)
    if UNSEEN in codes:
        report_unseen(feature, levels, refuse_unseen, n_trained)
    return recode(levels, codes)


def _as_kind(feature: Feature, array: Array) -> Array:
    """Return a column as objects of the feature's ordered kind, or refuse it."""
    subject = subject_of(feature.name)
    levels = read_levels(array, subject)
    misfits = [
        value
        for value in levels.in_use()
        if kind_of_type(int if type(value) is bool else type(value)) != feature.kind
    ]
    if misfits:
        # Of a column of text, show what kept it from being read as numbers.
        misfits.sort(key=lambda value: not isinstance(loose_key(value), str))
        convert = {"datetime": "to_datetime", "duration": "to_timedelta"}
        raise ValueError(
            f"{subject} was {feature.kind} in training, but holds {sample(misfits)}. "
            f"Convert it with pandas.{convert.get(feature.kind, 'to_numeric')}."
        )
    if isinstance(array, pd.Categorical):
        return np.asarray(array.astype(object))
    return np.fromiter([*levels.values, None], object).take(levels.codes)
