"""Labels and categories as SQL constants."""

from typing import Any

import pandas as pd

from ..portable import UnwritableError, check_unicode, microseconds
from .dialects import Dialect


def constant(dialect: Dialect, value: Any) -> str:
    """Write text, a truth value or a number."""
    if isinstance(value, str):
        return dialect.text(check_unicode(value))
    if isinstance(value, bool):
        return dialect.boolean(value)
    if isinstance(value, float):
        return dialect.double(value)
    if not isinstance(value, int):
        raise UnwritableError(f"{value!r}, of type {type(value).__name__}")
    if value in dialect.integers:
        return str(value)
    # Whole floats, such as 1e300, are kept as integers.
    if value.bit_length() < 1024 and float(value) == value:
        return dialect.double(float(value))
    raise UnwritableError(f"an integer as large as {value}")


def time_constant(dialect: Dialect, time: pd.Timestamp | pd.Timedelta) -> str:
    """Write a time to be compared with a column as the dialect reads it."""
    if isinstance(time, pd.Timedelta):
        return dialect.duration(microseconds(time))
    return dialect.datetime(microseconds(time), zoned=time.tz is not None)
