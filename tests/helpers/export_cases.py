"""Tables and trees on which an export could differ from `predict`."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
from tables import mixed_table

from sklearn_id3 import ID3Regressor

AWKWARD = [
    *("it's", 'say "hi"', "`tick`", "back\\slash", "end\\", "\\'", "\\u0041", "\\%"),
    *("$x$", "$$", "${x}", "${spark.master}", "$1", "50%", "%s", "?", ":name", "{0}"),
    *("<b>", "two\nlines", "cr\r\n", "tab\t", "-- note", "/* a", "a;b", "a.b", "*"),
    *("select", "NULL", "true", "END", "天气", "🌧", "no\u00a0break", " padded "),
]


def memorizer(X, **parameters):
    """Return a tree that tells all rows apart, so that no wrong turn can hide."""
    return ID3Regressor(**parameters).fit(X, np.arange(len(X)) ** 2 / 7)


def frame(values, dtype=None):
    return pd.DataFrame({"x": pd.Series(values, dtype=dtype)})


def around(numbers):
    numbers = np.asarray(numbers)
    with np.errstate(over="ignore"):
        near = [np.nextafter(numbers, -np.inf), numbers, np.nextafter(numbers, np.inf)]
    near = np.concatenate(near)
    return near[np.isfinite(near)]


def thresholds(model):
    return model.tree_.cuts.items["threshold"]


def new_rows(seed, X):
    """Return rows like X's, with new values, new gaps, and both NaN and NULL."""
    rng = np.random.default_rng(seed)
    new = mixed_table(seed + 100, 300, times=True)[0][X.columns]
    new.loc[rng.random(300) < 0.1, "colour"] = "z"
    new.loc[rng.random(300) < 0.1, "shape"] = "oval"
    new.loc[rng.random(300) < 0.1, "shape"] = None
    new["flag"] = new["flag"].astype("boolean").mask(rng.random(300) < 0.1)
    new["count"] = (new["count"] + rng.integers(0, 2, 300) / 2).astype("Float64")
    return pd.concat([X.astype({"flag": "boolean", "count": "Float64"}), new])


FLOATS = {
    "decimals": np.arange(-40, 40) / 100 * 7,
    "any bits": np.random.default_rng(0).integers(0, 2**62, 80).view(float),
    "large": np.random.default_rng(0).normal(size=60) * 10.0 ** np.arange(0, 300, 5),
    "extremes": around([-1.7976931348623157e308, -1e308, 1e308, 1.79e308, 2.0**63]),
    "subnormal": around([-1e-310, 0.0, 2e-323, 1e-315, 2.2250738585072014e-308]),
}


def times(microseconds, kind):
    if kind == "duration":
        return frame(np.array(microseconds).astype("m8[us]"))
    column = pd.Series(np.array(microseconds).astype("M8[us]"))
    if kind == "naive":
        return frame(column)
    return frame(column.dt.tz_localize("UTC").dt.tz_convert(kind))


MOMENTS = pd.to_datetime([0, 1, 2, -(10**6), 86_400 * 10**6, 17 * 10**14, 5], unit="us")
# The last value of each is not seen in training.
CATEGORIES = {
    "text": frame(["", "a", "A", "a ", "1", "NaN", "é", "e\u0301"]),
    "awkward text": frame([*AWKWARD, "new"]),
    "pandas category": frame(list("abcd"), "category"),
    "boolean": frame([True, False], "boolean"),
    "integer": frame([*range(-8, 9), 99], "Int64"),
    "large integer": frame(
        [-(2**63), 0, 1, 2**53, 2**53 + 1, 2**63 - 1, 2**53 + 2], "Int64"
    ),
    "whole float": frame([*map(float, range(-8, 9)), 0.5]),
    "float": frame([0.1, 0.1 + 0.2, 0.3, 2.0, 1e300, 1e20, 5e-324, 0.7]),
    "float32": frame([0.1, 0.2, 3.0, 0.4, 0.6, 0.7, 0.3], "float32"),
    "decimal": frame([Decimal("0.1"), Decimal("2.00"), Decimal("0.3"), Decimal(7)]),
    "date": frame([dt.date(2024, 2, day) for day in (1, 2, 4, 5, 6, 29, 3)]),
    "datetime": frame(MOMENTS),
    "zoned datetime": frame(MOMENTS.tz_localize("Asia/Tokyo")),
    "duration": frame(MOMENTS - MOMENTS[0]),
    "interval": frame(pd.interval_range(0, 6), "category"),
}
