"""What the functions that draw with matplotlib ask of their caller."""

from typing import Any

from ..._extras import import_extra


def check_axes(ax: Any) -> None:
    """Raise if matplotlib is not installed, or if `ax` is neither None nor axes."""
    axes = import_extra("matplotlib.axes", "plot")
    if ax is not None and not isinstance(ax, axes.Axes):
        raise TypeError(
            f"ax must be None or one matplotlib Axes; got {type(ax).__name__}."
        )
