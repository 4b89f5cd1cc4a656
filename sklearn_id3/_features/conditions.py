"""What a branch asks of a column, how two such demands combine, and their text."""

from dataclasses import dataclass, replace
from typing import Any

from .feature import Feature
from .thresholds import Style, Threshold
from .values import MISSING_TEXT


@dataclass(frozen=True)
class Condition:
    """A test of one column. By itself it admits gaps alone: ``x is missing``."""

    feature: Feature
    missing: bool
    """Whether a gap meets the condition."""

    def text(self, style: Style = "midpoint") -> str:
        """Write the condition with the column's name."""
        return f"{self.feature.label} {self.edge_text(style)}"

    def edge_text(self, style: Style = "midpoint") -> str:
        """Write what follows the name, such as ``= sunny`` or ``<= 77.5``."""
        return f"is {MISSING_TEXT}"

    def narrowed(self, later: "Condition") -> "Condition":
        """Combine with a condition on the same column further down the tree."""
        return later


@dataclass(frozen=True)
class OneOf(Condition):
    """The value is one of some categories."""

    codes: tuple[int, ...]

    @property
    def values(self) -> list[Any]:
        return [self.feature.categories[code] for code in self.codes]

    def edge_text(self, style: Style = "midpoint") -> str:
        listed = _listed(self.feature, self.values, "=", "in")
        return f"{listed} or {MISSING_TEXT}" if self.missing else listed


@dataclass(frozen=True)
class NoneOf(Condition):
    """The value is anything but some categories, a new one included."""

    codes: tuple[int, ...]

    @property
    def values(self) -> list[Any]:
        return [self.feature.categories[code] for code in self.codes]

    def edge_text(self, style: Style = "midpoint") -> str:
        if not self.codes:
            return f"is not {MISSING_TEXT}"
        listed = _listed(self.feature, self.values, "!=", "not in")
        return listed if self.missing else f"{listed} and not {MISSING_TEXT}"

    def narrowed(self, later: Condition) -> Condition:
        if not isinstance(later, NoneOf):
            return later
        codes = tuple(sorted(self.codes + later.codes))
        return NoneOf(self.feature, self.missing and later.missing, codes)


@dataclass(frozen=True)
class Between(Condition):
    """``lower < x <= upper``; an end that is None is open."""

    lower: Threshold | None
    upper: Threshold | None

    def text(self, style: Style = "midpoint") -> str:
        if self.lower is None or self.upper is None:
            return super().text(style)
        above = replace(self, lower=None).text(style)
        return f"{self.lower.text(self.feature, style)} < {above}"

    def edge_text(self, style: Style = "midpoint") -> str:
        ends = [
            f"{operator} {end.text(self.feature, style)}"
            for operator, end in ((">", self.lower), ("<=", self.upper))
            if end is not None
        ]
        if not ends:
            return f"is not {MISSING_TEXT}"
        return " and ".join(ends) + (f" or {MISSING_TEXT}" if self.missing else "")

    def narrowed(self, later: Condition) -> Condition:
        if not isinstance(later, Between):
            return later
        # A later threshold lies between rows that met this condition, so inside it.
        return Between(
            self.feature,
            self.missing and later.missing,
            later.lower or self.lower,
            later.upper or self.upper,
        )


def rule_text(conditions: list[Condition], style: Style) -> str:
    """Join conditions with "and"; no conditions at all read ``always``."""
    texts = [condition.text(style) for condition in conditions]
    if len(texts) > 1:
        either = f" or {MISSING_TEXT}"
        texts = [f"({text})" if text.endswith(either) else text for text in texts]
    return " and ".join(texts) or "always"


def _listed(feature: Feature, values: list[Any], one: str, many: str) -> str:
    texts = ", ".join(map(feature.category_text, values))
    return f"{one} {texts}" if len(values) == 1 else f"{many} {{{texts}}}"
