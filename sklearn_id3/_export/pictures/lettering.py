"""Text in matplotlib that is never markup and that scales with the drawing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from .fonts import Fonts, quiet_fallback
from .layout import Size

# In ems.
_LINE_HEIGHT = 1.3
_BASELINE = 0.98
# Glyphs snap to pixels, which makes a line a little wider or narrower than measured.
_WIDTH_SLACK = 1.04
# In points: how far a line may still overrun, into the padding that surrounds it.
_OVERRUN = 4.0
_SMALLEST_FONT = 1.0


@dataclass(frozen=True)
class Style:
    size: float
    colour: str
    weight: Literal["normal", "bold"] = "normal"


@dataclass(frozen=True)
class Paragraph:
    """Lines in one style."""

    lines: Sequence[str]
    style: Style
    fonts: Fonts

    @cached_property
    def size(self) -> Size:
        width = max(map(self._width, filter(None, self.lines)), default=0.0)
        return Size(width, len(self.lines) * self.style.size * _LINE_HEIGHT)

    def font(self, line: str) -> FontProperties:
        style, families = self.style, self.fonts.families(line)
        return FontProperties(family=families, size=style.size, weight=style.weight)

    def _width(self, line: str) -> float:
        measure = text_to_path.get_text_width_height_descent
        with quiet_fallback():
            return measure(line, self.font(line), ismath=False)[0] * _WIDTH_SLACK


class _QuietText(Text):
    """Text in a fallback font. The user is told once of the glyphs that it lacks."""

    def draw(self, renderer: Any) -> None:
        with quiet_fallback():
            super().draw(renderer)

    def get_window_extent(self, *args: Any, **kwargs: Any) -> Any:
        with quiet_fallback():
            return super().get_window_extent(*args, **kwargs)


class Lettering(Artist):
    """Writes on axes whose data units are points, and keeps the text to that scale.

    Text has a fixed size while boxes follow the axes, so a layout engine, a resized
    window or a zoom would part them. This artist is drawn first and sizes the text.
    """

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax
        self._written: list[tuple[Text, float, float]] = []
        self.set(zorder=-1, in_layout=False)
        ax.add_artist(self)

    def write(
        self,
        paragraph: Paragraph,
        x: float,
        top: float,
        gid: str,
        align: Literal["left", "center"] = "center",
    ) -> None:
        style, room = paragraph.style, paragraph.size.width + _OVERRUN
        for number, line in enumerate(paragraph.lines):
            text = (Text if paragraph.fonts.is_usual(line) else _QuietText)(
                x,
                top + (number * _LINE_HEIGHT + _BASELINE) * style.size,
                line,
                fontproperties=paragraph.font(line),
                color=style.colour,
                horizontalalignment=align,
                verticalalignment="baseline",
                parse_math=False,
                usetex=False,
                clip_on=True,
                in_layout=False,
                gid=gid,
            )
            self._ax.add_artist(text)
            self._written.append((text, style.size, room))

    def draw(self, renderer: Any) -> None:
        pixels_per_unit = abs(self._ax.transData.get_matrix()[0, 0])
        scale = pixels_per_unit / renderer.points_to_pixels(1.0)
        for text, full_size, room in self._written:
            size = max(full_size * scale, _SMALLEST_FONT)
            text.set_fontsize(size)
            # At a few pixels to the letter, snapping can outgrow the slack.
            while (
                size > _SMALLEST_FONT
                and text.get_window_extent(renderer).width > room * pixels_per_unit
            ):
                size = max(size * 0.95, _SMALLEST_FONT)
                text.set_fontsize(size)
