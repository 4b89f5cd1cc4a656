"""Names, categories, labels and parameters as plain data that keeps their types.

Text, booleans, integers, finite floats, None and lists stand for themselves. Anything
else becomes ``{"type": ..., "value": ...}``.
"""

import datetime as dt
import math
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
import pandas as pd


class _Codec(NamedTuple):
    types: Any
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def tag(value: Any) -> Any:
    """Write a value. One of an unknown type is kept whole, which only a pickle can."""
    if isinstance(value, np.generic) and value.dtype.kind in "biufUS":
        value = float(value) if value.dtype.kind == "f" else value.item()
    if value is None or type(value) in (str, bool, int):
        return value
    if type(value) is float and math.isfinite(value):
        return value
    for name, codec in _CODECS.items():
        if isinstance(value, codec.types):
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


def _tag_all(values: Any) -> list[Any]:
    return [tag(value) for value in values]


def _write_datetime(value: dt.datetime) -> str:
    moment = pd.Timestamp(value)
    return str(moment.asm8) + ("" if moment.tz is None else "Z")


def _read_datetime(text: str) -> pd.Timestamp:
    moment = pd.Timestamp(np.datetime64(text.removesuffix("Z")))
    return moment.tz_localize("UTC") if text.endswith("Z") else moment


def _write_duration(value: dt.timedelta) -> list[Any]:
    duration = pd.Timedelta(value)
    return [int(duration.asm8.view(np.int64)), duration.unit]


_CODECS = {
    "float": _Codec(float, repr, float),
    "datetime": _Codec(dt.datetime, _write_datetime, _read_datetime),
    "date": _Codec(dt.date, dt.date.isoformat, dt.date.fromisoformat),
    "time": _Codec(dt.time, dt.time.isoformat, dt.time.fromisoformat),
    "duration": _Codec(
        dt.timedelta, _write_duration, lambda v: pd.Timedelta(np.timedelta64(*v))
    ),
    "period": _Codec(
        pd.Period,
        lambda v: [v.ordinal, v.freqstr],
        lambda v: pd.Period(ordinal=v[0], freq=v[1]),
    ),
    "interval": _Codec(
        pd.Interval,
        lambda v: _tag_all([v.left, v.right, v.closed]),
        lambda v: pd.Interval(*untag(v)),
    ),
    "bytes": _Codec(bytes, bytes.hex, bytes.fromhex),
    "uuid": _Codec(UUID, str, UUID),
    "tuple": _Codec(tuple, _tag_all, lambda v: tuple(untag(v))),
    "array": _Codec(np.ndarray, _tag_all, lambda v: np.array(untag(v))),
    "dict": _Codec(
        Mapping,
        lambda v: [_tag_all(pair) for pair in v.items()],
        lambda v: dict(untag(v)),
    ),
}
