"""Find installed fonts for the characters that matplotlib's own font lacks."""

import logging
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from matplotlib import rcParams
from matplotlib.font_manager import (
    FontEntry,
    FontProperties,
    findfont,
    findSystemFonts,
    fontManager,
)
from matplotlib.ft2font import FT2Font

# Tried first, being made for screens. The two languages draw some characters apart.
_CHINESE = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC",
    "Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei", "SimHei", "Arial Unicode MS",
)  # fmt: skip
_JAPANESE = ("Noto Sans CJK JP", "Noto Sans JP", "Yu Gothic", "Meiryo", "Hiragino Sans")
_KANA = frozenset(map(chr, range(0x3041, 0x30FB)))
# What a font file raises if it is gone, damaged, or made of bitmaps.
_UNUSABLE = (OSError, RuntimeError, ValueError)


class Fonts:
    """The font families that draw some lines of text."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._usual = list(rcParams["font.family"])
        self._unusual = set("".join(lines))
        for family in self._usual:
            with suppress(ValueError):
                font = FontProperties(family=[family])
                path = findfont(font, fallback_to_default=len(self._usual) == 1)
                self._unusual -= _drawn_by(path, self._unusual)
        self._fallbacks, self._lacking = _cover(self._unusual)
        if self._lacking and _learn_new_fonts():
            self._fallbacks, self._lacking = _cover(self._unusual)

    def is_usual(self, line: str) -> bool:
        return self._unusual.isdisjoint(line)

    def families(self, line: str) -> list[str]:
        return self._usual + ([] if self.is_usual(line) else self._fallbacks)

    def warn_of_lacking(self, stacklevel: int) -> None:
        if self._lacking:
            warnings.warn(
                f"No installed font has {len(self._lacking)} of the picture's "
                f"characters, such as {''.join(sorted(self._lacking)[:5])!r}, so they "
                "are drawn as boxes. Install one and draw again: for Chinese and "
                "Japanese, Noto Sans CJK (on Debian and Ubuntu, apt install "
                "fonts-noto-cjk).",
                stacklevel=stacklevel + 1,
            )


@contextmanager
def quiet_fallback() -> Iterator[None]:
    """Silence matplotlib on each glyph that it lacks, and on a font without bold."""

    def is_news(record: logging.LogRecord) -> bool:
        return "font weight" not in record.getMessage()

    logger = logging.getLogger("matplotlib.font_manager")
    logger.addFilter(is_news)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"Glyph \d|Matplotlib currently does not")
            yield
    finally:
        logger.removeFilter(is_news)


def _cover(characters: set[str]) -> tuple[list[str], set[str]]:
    """Return few families that draw the characters, and the characters left over."""
    found: dict[str, set[str]] = {}
    for entry in _candidates(characters) if characters else []:
        if drawn := _drawn_by(entry.fname, characters):
            found[entry.name] = drawn
        if drawn == characters:
            break
    families, lacking = [], set(characters)
    for family in sorted(found, key=lambda family: -len(found[family])):
        if lacking & found[family]:
            families.append(family)
            lacking -= found[family]
    return families, lacking


def _candidates(characters: set[str]) -> list[FontEntry]:
    """Return the plainest font of each family that matplotlib knows, best first."""
    preferred = _CHINESE if _KANA.isdisjoint(characters) else _JAPANESE + _CHINESE
    plainest: dict[str, FontEntry] = {}
    for entry in sorted(fontManager.ttflist, key=_oddness):
        # A last-resort font has a box for every character.
        if "lastresort" not in entry.name.replace(" ", "").lower():
            plainest.setdefault(entry.name, entry)
    first = [name for name in preferred if name in plainest]
    return [plainest[name] for name in dict.fromkeys([*first, *sorted(plainest)])]


def _oddness(entry: FontEntry) -> tuple[bool, bool]:
    return entry.style != "normal", entry.weight not in (400, "normal")


def _drawn_by(path: str, characters: set[str]) -> set[str]:
    with suppress(*_UNUSABLE):
        font = FT2Font(path)
        return {c for c in characters if font.get_char_index(ord(c))}
    return set()


def _learn_new_fonts() -> bool:
    """Tell matplotlib of fonts installed since it made its list. Were there any?"""
    n_known = len(fontManager.ttflist)
    for path in sorted(set(findSystemFonts()) - {e.fname for e in fontManager.ttflist}):
        with suppress(*_UNUSABLE):
            fontManager.addfont(path)
    return len(fontManager.ttflist) > n_known
