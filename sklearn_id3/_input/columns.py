"""Read one column: as distinct levels with codes, or as ordered floats."""

import datetime as dt
from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Complex, Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._features.feature import MAX_MICROSECONDS, Kind
from .._features.values import canonical
from .containers import Array, factorize_arrow, is_arrow_text
from .factorize import factorize_objects

_KIND_OF_DTYPE: dict[str, Kind] = {
    **dict.fromkeys("iuf", "numeric"),
    "M": "datetime",
    "m": "duration",
}
_EXACT_INTEGERS = 2**53
_FEW_INTEGERS = 128


@dataclass(frozen=True)
class Levels:
    """A column as codes into a list of values."""

    codes: NDArray[np.signedinteger[Any]]
    """-1 is a gap."""
    values: list[Any]
    """Canonical. One may repeat, be None for a gap, or be used by no row."""

    def in_use(self) -> list[Any]:
        """Return the values that some row holds, gaps aside."""
        used = np.zeros(len(self.values) + 1, bool)
        used[self.codes[:4096]] = True  # in a long column this usually finds them all
        if len(self.codes) > 4096 and not used[:-1].all():
            used[self.codes] = True
        pairs = zip(self.values, used.tolist(), strict=False)
        return [value for value, is_used in pairs if is_used and value is not None]


@dataclass(frozen=True)
class Ordered:
    """A column in the float64 encoding of `Feature`."""

    values: NDArray[np.float64]
    timezone: str | None = None
    unrounded: Array | None = None
    """The original values, where float64 may have changed some."""


def kind_of(array: Array) -> Kind:
    """Tell a column's kind from its dtype, or from its objects."""
    if not (isinstance(array, np.ndarray) and array.dtype == object):
        if isinstance(array.dtype, pd.PeriodDtype):
            return "datetime"
        return _KIND_OF_DTYPE.get(array.dtype.kind, "categorical")
    if len(array) and type(array[0]) is str:
        return "categorical"
    kinds = {kind_of_type(type_) for type_ in set(map(type, array[~pd.isna(array)]))}
    return "categorical" if len(kinds) > 1 else next(iter(kinds), "numeric")


def kind_of_type(type_: type) -> Kind:
    if issubclass(type_, dt.date | np.datetime64 | pd.Period):
        return "datetime"
    if issubclass(type_, dt.timedelta | np.timedelta64):
        return "duration"
    if issubclass(type_, Real | Decimal) and type_ is not bool:
        return "numeric"
    return "categorical"


def read_levels(array: Array, subject: str) -> Levels:
    """Read any column as categories. `subject` is what errors call it."""
    if isinstance(array, pd.Categorical):
        codes, values = array.codes, np.asarray(array.categories, dtype=object).tolist()
    elif array.dtype == np.int64 and 0 <= array.min() <= array.max() < _FEW_INTEGERS:
        codes, values = array, list(range(array.max() + 1))  # they are codes already
    elif is_arrow_text(array):
        codes, values = factorize_arrow(array)
    elif isinstance(array, np.ndarray) and array.dtype.kind in "OUSTV":
        try:
            codes, values = factorize_objects(array.tolist())
        except TypeError as error:
            raise TypeError(
                f"{subject} holds a value that cannot be a category ({error}). Expand "
                "it into columns, convert it to text, or drop it."
            ) from None
    else:
        if isinstance(array, np.ndarray) and not array.dtype.isnative:
            array = array.astype(array.dtype.newbyteorder("="))
        codes, distinct = pd.factorize(array)
        values = list(distinct) if array.dtype.kind in "Mm" else distinct.tolist()

    if set(map(type, values)) - {str, int, bool}:
        values = [canonical(value) for value in values]
        for value in values:
            if isinstance(value, Complex) and not isinstance(value, Real):
                raise ValueError(
                    f"Complex data not supported: {subject} holds {value!r}. Use its "
                    "real and imaginary parts."
                )
            if isinstance(value, float) and np.isinf(value):
                raise _infinity(subject)
    return Levels(codes, values)


def read_ordered(array: Array, kind: Kind, subject: str) -> Ordered:
    """Read a column of this ordered kind."""
    if kind != "numeric":
        return _read_times(array, kind, subject)
    if array.dtype == object:
        array = np.where(pd.isna(array), np.nan, array)
    try:
        if isinstance(array, np.ndarray):
            values = np.ascontiguousarray(array, np.float64)
            values = values if values.flags.aligned else values.copy()
        else:
            values = np.ascontiguousarray(array.to_numpy(np.float64, na_value=np.nan))
    except OverflowError:
        raise _infinity(subject) from None
    if np.count_nonzero(np.isinf(values)):
        raise _infinity(subject)

    if array.dtype.kind == "f" and array.dtype.itemsize <= 8:
        return Ordered(values)
    if array.dtype.kind == "f" or array.dtype == object:
        suspect = array.dtype.kind == "f" or not set(map(type, array)) <= {float}
    else:
        suspect = bool((np.abs(values) >= _EXACT_INTEGERS).any())
    return Ordered(values, unrounded=array if suspect else None)


def rounded_integer(column: Ordered) -> int | None:
    """Return an integer of a numeric column that float64 changes, if there is one."""
    if column.unrounded is None:
        return None
    for row in np.flatnonzero(np.abs(column.values) >= _EXACT_INTEGERS):
        value = column.unrounded[row]
        if isinstance(value, Integral) and int(value) != int(column.values[row]):
            return int(value)
    return None


def subject_of(name: Hashable) -> str:
    return f"Column {name!r}"


def _read_times(array: Array, kind: Kind, subject: str) -> Ordered:
    if isinstance(array.dtype, pd.PeriodDtype):
        array = array.to_timestamp()
    timezone = getattr(array, "tz", None)
    if array.dtype == object:
        original = np.array(
            [v.start_time if isinstance(v, pd.Period) else v for v in array], object
        )
        held = [getattr(v, "tzinfo", None) for v in original if not pd.isna(v)]
        zones = {zone if zone is None else str(zone): zone for zone in held}
        if None in zones and len(zones) > 1:
            raise ValueError(
                f"{subject} mixes times with and without a time zone. Convert it with "
                "pandas.to_datetime(..., utc=True)."
            )
        timezone = next(iter(zones.values()), None) if len(zones) < 2 else "UTC"
        nothing = np.array("NaT", "M8[us]" if kind == "datetime" else "m8[us]")[()]
        times = [nothing if v is None else v.asm8 for v in map(canonical, original)]
        micro = np.array([time.astype(nothing.dtype) for time in times])
    else:
        original = np.asarray(array if timezone is None else array.tz_convert(None))
        micro = original.astype(original.dtype.kind + "8[us]")

    values = np.where(np.isnat(micro), np.nan, micro.view(np.int64))
    if _is_too_far(original, values):
        raise ValueError(
            f"{subject} holds a date over 10,000 years from 1970, or a duration that "
            "long. Replace it with a gap, or convert the column to numbers."
        )
    return Ordered(values, _zone_name(timezone), unrounded=original)


def _is_too_far(original: Array, microseconds: NDArray[np.float64]) -> bool:
    if original.dtype != object and np.can_cast(
        original, original.dtype.kind + "8[ms]"
    ):
        # Converting coarser units to microseconds may have overflowed.
        coarse = original.astype(original.dtype.kind + "8[s]")
        microseconds = np.where(np.isnat(coarse), np.nan, coarse.view(np.int64) * 1e6)
    return bool((np.abs(microseconds) > MAX_MICROSECONDS).any())


def _zone_name(timezone: Any) -> str | None:
    if timezone is None:
        return None
    try:
        pd.Timestamp(0, tz=str(timezone))
    except (KeyError, ValueError, OSError):
        return "UTC"  # thresholds print in UTC if the zone cannot be found by name
    return str(timezone)


def _infinity(subject: str) -> ValueError:
    return ValueError(
        f"{subject} holds infinity, or a number too large for float64. Replace it with "
        "a finite number, or with NaN to mark a gap."
    )
