"""A feature as a SQL column, and the conditions on it."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..._features.conditions import Between, Condition, NoneOf, OneOf
from ..._features.feature import EXACT_INTEGERS, Feature
from ..portable import check_unicode, families, mixed_types, spellings
from .dialects import Dialect
from .values import constant, time_constant


class Column:
    """Writes tests of one column. Rows that fail a test give FALSE or NULL.

    `beside_cuts` are the training values on either side of the column's thresholds.
    """

    def __init__(
        self, feature: Feature, dialect: Dialect, beside_cuts: Sequence[float]
    ) -> None:
        self._feature = feature
        self._dialect = dialect
        self._constant: Callable[[Any], str] = partial(constant, dialect)
        self._subject = f"column {feature.name!r}"
        with dialect.writing(self._subject, "Rename the column"):
            name = dialect.name(check_unicode(feature.column_name))
        with dialect.writing(self._subject, "Convert the column to text"):
            family = _family(feature, dialect)

        self._operand = name
        if family in ("text", "interval"):
            self._operand = dialect.read_text(name, _spelled(feature.categories))
        elif family == "duration":
            self._operand = dialect.read_duration(name)
            self._constant = partial(time_constant, dialect)
        elif family in ("datetime", "zoned datetime"):
            self._operand = dialect.read_datetime(name, family == "zoned datetime")
            self._constant = partial(time_constant, dialect)
        elif family == "numeric" and all(
            abs(category) < EXACT_INTEGERS for category in feature.categories
        ):
            self._operand = dialect.read_double(name, feature.categories or beside_cuts)
            self._constant = lambda number: dialect.double(float(number))

        # NaN is a gap too, but the engines sort it above all numbers.
        self._null_at_gaps = self._operand
        if family == "numeric":
            self._null_at_gaps = dialect.nan_to_null(
                dialect.read_double(name, beside_cuts)
            )

    @property
    def is_missing(self) -> str:
        return f"{self._null_at_gaps} IS NULL"

    def meets(self, condition: Condition) -> str:
        with self._dialect.writing(self._subject, "Replace such values"):
            if isinstance(condition, Between):
                tests = self._between(condition)
            elif isinstance(condition, OneOf):
                tests = [self._one_of(condition.values)]
            elif isinstance(condition, NoneOf):
                tests = self._none_of(condition)
            else:
                return self.is_missing
        test = " AND ".join(tests) or f"{self._null_at_gaps} IS NOT NULL"
        return f"{test} OR {self.is_missing}" if condition.missing else test

    def _one_of(self, values: list[Any]) -> str:
        constants = [self._constant(value) for value in _spelled(values)]
        if len(constants) == 1:
            return f"{self._operand} = {constants[0]}"
        return self._dialect.is_in(self._operand, constants)

    def _none_of(self, condition: NoneOf) -> list[str]:
        if not condition.codes:
            return []
        tests = [f"NOT ({self._one_of(condition.values)})"]
        if not condition.missing and self._null_at_gaps != self._operand:
            tests.append(f"{self._null_at_gaps} IS NOT NULL")
        return tests

    def _between(self, condition: Between) -> list[str]:
        lower, upper = condition.lower, condition.upper
        # Times are compared with the first microsecond past the threshold, so that
        # nanoseconds are dropped, as they are in predict.
        above, up_to = (">", "<=") if self._feature.kind == "numeric" else (">=", "<")
        tests = []
        if lower is not None:
            operand = self._null_at_gaps if upper is None else self._operand
            tests.append(f"{operand} {above} {self._bound(lower.value)}")
        if upper is not None:
            tests.append(f"{self._operand} {up_to} {self._bound(upper.value)}")
        return tests

    def _bound(self, threshold: float) -> str:
        if self._feature.kind == "numeric":
            return self._dialect.double(threshold)
        first_above = math.floor(threshold)
        # Centuries from 1970, several microseconds round to one float64.
        while float(first_above) <= threshold:
            first_above += 1
        if self._feature.kind == "duration":
            return self._dialect.duration(first_above)
        return self._dialect.datetime(first_above, self._feature.timezone is not None)


def _family(feature: Feature, dialect: Dialect) -> str:
    """Return the kind of SQL type that holds the feature's values."""
    if not feature.is_categorical:
        return feature.kind if feature.timezone is None else "zoned datetime"
    examples = families(feature.categories)
    if len(examples) == 1:
        return next(iter(examples))
    # Not booleans beside numbers: True would be stored as 1.
    if dialect.mixes_types and set(examples) in (
        {"text", "numeric"},
        {"text", "boolean"},
    ):
        return "mixed"
    raise mixed_types(examples)


def _spelled(categories: Sequence[Any]) -> list[Any]:
    return [form for category in categories for form in spellings(category)]
