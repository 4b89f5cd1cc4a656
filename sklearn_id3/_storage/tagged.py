"""Names, categories, labels and parameters as plain data that keeps their types.

Text, booleans, None, lists and most numbers stand for themselves. Anything else becomes
``{"type": ..., "value": ...}``. So do the numbers that other JSON tools would change:
floats that are whole, and integers that are too large for a double.
"""

import datetime as dt
import math
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._features.feature import EXACT_INTEGERS
from . import splitters

# NumPy pads every text in an array to the longest. So much growth is accepted.
_MOST_PADDING = 16


class _Codec(NamedTuple):
    accepts: Callable[[Any], bool]
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def tag(value: Any) -> Any:
    """Write a value. One of an unknown type is kept whole, which only a pickle can."""
    if isinstance(value, np.generic) and value.dtype.kind in "biufUS":
        value = float(value) if value.dtype.kind == "f" else value.item()
    if value is None or type(value) in (str, bool):
        return value
    if type(value) is int and abs(value) < EXACT_INTEGERS:
        return value
    if type(value) is float and math.isfinite(value) and not value.is_integer():
        return value
    for name, codec in _CODECS.items():
        if codec.accepts(value):
            return {"type": name, "value": codec.write(value)}
    if isinstance(value, Collection) and not isinstance(value, str | frozenset):
        return _tag_all(value)
    return {"type": "object", "value": value}


def untag(data: Any) -> Any:
    if isinstance(data, list):
        return [untag(item) for item in data]
    if not isinstance(data, dict):
        return data
    if data["type"] == "object":
        return data["value"]
    return _CODECS[data["type"]].read(data["value"])


def pads_much(items: list[Any], allowance: int = 0) -> bool:
    """Whether a NumPy array of these items would be mostly the padding of text."""
    lengths = [len(item) if isinstance(item, str | bytes) else 1 for item in items]
    padded = len(items) * max(lengths, default=0)
    return padded > _MOST_PADDING * (len(items) + sum(lengths)) + allowance


def _of(*types: type) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, types)


def _tag_all(values: Any) -> list[Any]:
    return [tag(value) for value in values]


def _read_array(data: list[Any]) -> NDArray[Any]:
    items = untag(data)
    cells = np.array(items, object)
    # NumPy would turn a mixture into text.
    is_plain = len({type(cell) for cell in cells.flat}) <= 1 and not any(
        isinstance(cell, list | tuple | np.ndarray) for cell in cells.flat
    )
    return np.array(items) if is_plain and not pads_much(list(cells.flat)) else cells


def _read_series(data: list[Any]) -> "pd.Series[Any]":
    names, values = untag(data)
    return pd.Series(values, pd.Index(names, tupleize_cols=False))


def _write_datetime(value: dt.datetime | np.datetime64) -> str:
    moment = pd.Timestamp(value)
    return str(moment.asm8) + ("" if moment.tz is None else "Z")


def _read_datetime(text: str) -> pd.Timestamp:
    moment = pd.Timestamp(np.datetime64(text.removesuffix("Z")))
    return moment.tz_localize("UTC") if text.endswith("Z") else moment


def _write_duration(value: dt.timedelta | np.timedelta64) -> list[Any]:
    duration = pd.Timedelta(value)
    return _tag_all([duration.asm8.view(np.int64), duration.unit])


_CODECS = {
    "int": _Codec(lambda v: type(v) is int, str, int),
    "float": _Codec(_of(float), float.__repr__, float),
    "datetime": _Codec(
        _of(dt.datetime, np.datetime64), _write_datetime, _read_datetime
    ),
    "date": _Codec(_of(dt.date), dt.date.isoformat, dt.date.fromisoformat),
    "time": _Codec(_of(dt.time), dt.time.isoformat, dt.time.fromisoformat),
    "duration": _Codec(
        _of(dt.timedelta, np.timedelta64),
        _write_duration,
        lambda v: pd.Timedelta(np.timedelta64(*untag(v))),
    ),
    "period": _Codec(
        _of(pd.Period),
        lambda v: _tag_all([v.ordinal, v.freqstr]),
        lambda v: pd.Period(ordinal=untag(v[0]), freq=v[1]),
    ),
    "interval": _Codec(
        _of(pd.Interval),
        lambda v: _tag_all([v.left, v.right, v.closed]),
        lambda v: pd.Interval(*untag(v)),
    ),
    "bytes": _Codec(_of(bytes), bytes.hex, bytes.fromhex),
    "uuid": _Codec(_of(UUID), str, UUID),
    "tuple": _Codec(_of(tuple), _tag_all, lambda v: tuple(untag(v))),
    "array": _Codec(_of(np.ndarray), _tag_all, _read_array),
    "series": _Codec(
        _of(pd.Series), lambda v: _tag_all([v.index, v.tolist()]), _read_series
    ),
    "dict": _Codec(
        _of(Mapping),
        lambda v: [_tag_all(pair) for pair in v.items()],
        lambda v: dict(untag(v)),
    ),
    "splitter": _Codec(
        splitters.is_splitter,
        lambda v: _tag_all(splitters.dump_splitter(v)),
        lambda v: splitters.load_splitter(*untag(v)),
    ),
    "random_state": _Codec(
        splitters.is_random_state,
        lambda v: _tag_all(splitters.dump_random_state(v)),
        lambda v: splitters.load_random_state(*untag(v)),
    ),
}
