"""A card's texts as short lines, for the pictures made of boxes and edges."""

import re
import unicodedata
from collections.abc import Iterator

from ..._features.conditions import Between, Condition, NoneOf, OneOf
from ..._features.values import MISSING_TEXT
from .cards import Card
from .palette import Swatch

_COLUMNS = 22
_LEGEND_COLUMNS = 32
_MOST_LINES = 12
_MOST_VALUES = 12
# Where a line may end, best first: between values, between words, anywhere.
_AFTER_VALUE = re.compile(rf"(?<=, )|(?<= )(?=(?:or|and not) {MISSING_TEXT}$)")
_AFTER_WORD = re.compile(r"(?<=[^ _/-][ _/-])(?=[^ _/-])")


def title_lines(card: Card) -> list[str]:
    return _wrap(card.title)


def detail_lines(card: Card) -> list[str]:
    return [line for detail in card.details for line in _wrap(detail)]


def edge_lines(card: Card) -> list[str]:
    """Write the branch that leads to a card; the parent's card names the column."""
    return [] if card.condition is None else _wrap(_edge_text(card.condition))


def legend_lines(swatch: Swatch) -> list[str]:
    return _wrap(swatch.name, _LEGEND_COLUMNS)


def _wrap(text: str, columns: int = _COLUMNS) -> list[str]:
    """Break text into lines. A text that would fill the picture ends in "…"."""
    lines = [""]
    for piece in _pieces(text, columns):
        if _fits(lines[-1] + piece, columns):
            lines[-1] += piece
        elif len(lines) < _MOST_LINES:
            lines.append(piece)
        else:
            lines[-1] += "…"
            break
    return [line.rstrip(" ") for line in lines]


def _pieces(text: str, columns: int) -> Iterator[str]:
    for value in _AFTER_VALUE.split(text):
        for word in [value] if _fits(value, columns) else _AFTER_WORD.split(value):
            yield from [word] if _fits(word, columns) else word


def _fits(line: str, columns: int) -> bool:
    line = line.removesuffix(" ").removesuffix(",")
    n_wide = sum(unicodedata.east_asian_width(c) in "WF" for c in line)
    return len(line) + n_wide <= columns


def _edge_text(condition: Condition) -> str:
    if isinstance(condition, Between):
        return condition.edge_text().replace("<=", "≤")
    if not isinstance(condition, OneOf | NoneOf):
        return MISSING_TEXT
    if not condition.codes:
        return condition.edge_text()
    listed = condition.listed(_MOST_VALUES, "…")
    if isinstance(condition, OneOf):
        return f"{listed} or {MISSING_TEXT}" if condition.missing else listed
    listed = f"≠ {listed}" if len(condition.codes) == 1 else f"not in {{{listed}}}"
    return listed if condition.missing else f"{listed} and not {MISSING_TEXT}"
