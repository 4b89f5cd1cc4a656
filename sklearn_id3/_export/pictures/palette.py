"""The pictures' colours, and the bar and the legend that use them."""

from dataclasses import dataclass

import numpy as np

from ..._features.values import plain_text
from ..._tree.tree import Tree
from ..labels import prediction_text

INK = "#1f2933"
MUTED_INK = "#55616d"
LINE = "#9aa5b1"
PAPER = "#ffffff"

# Okabe and Ito's seven come first. Each later one was chosen to lie far from all
# before it, under normal vision and three simulated colour blindnesses at once.
_CLASS_COLOURS = (
    "#e69f00", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442",
    "#553311", "#771144", "#113388", "#99dd88", "#886633", "#554477", "#55eeff",
    "#aa9955", "#8899ff", "#884444", "#ddbb55", "#ee7788", "#775577",
)  # fmt: skip
_OTHER_CLASSES = "#b4b9c0"
# Stops along viridis, whose lightness alone gives the order.
_LOW_TO_HIGH = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")
_BAR_TRACK = "#c9d0d7"
_SHORTEST_FILL = 0.04
_TINT_STRENGTH = 0.2


@dataclass(frozen=True)
class Swatch:
    """A colour and what it stands for."""

    colour: str
    name: str


@dataclass(frozen=True)
class Segment:
    """A stretch of a node's bar. A bar's shares add up to 1."""

    swatch: Swatch
    share: float


class ClassPalette:
    """A colour for each class. If they run out, the rarest classes share grey."""

    def __init__(self, tree: Tree) -> None:
        assert tree.classes is not None
        self._tree = tree
        by_weight = np.argsort(-tree.shares([0])[0], kind="stable")
        coloured = sorted(by_weight[: len(_CLASS_COLOURS)].tolist())
        self._swatches = {
            label: Swatch(colour, plain_text(tree.classes[label]))
            for label, colour in zip(coloured, _CLASS_COLOURS, strict=False)
        }
        n_others = len(tree.classes) - len(coloured)
        noun = "class" if n_others == 1 else "classes"
        self._others = Swatch(_OTHER_CLASSES, f"{n_others} other {noun}")
        self.legend = [*self._swatches.values(), *([self._others] if n_others else [])]

    def colour(self, node: int) -> str:
        return self._swatches.get(self._tree.prediction[node], self._others).colour

    def bar(self, node: int) -> list[Segment]:
        """Return each class's share of the node's training weight."""
        weights = dict.fromkeys(self.legend, 0.0)
        for label, weight in self._tree.class_weights[node].tolist():
            weights[self._swatches.get(label, self._others)] += weight
        total = sum(weights.values())
        return [Segment(s, weight / total) for s, weight in weights.items() if weight]


class MeanPalette:
    """A scale from the lowest mean of any node shown to the highest."""

    def __init__(self, tree: Tree, n_nodes: int) -> None:
        self._means = tree.prediction[:n_nodes]
        lowest, highest = int(self._means.argmin()), int(self._means.argmax())
        self._low, self._high = float(self._means[lowest]), float(self._means[highest])
        ends = {"lowest mean": lowest, "highest mean": highest}
        self.legend = [
            Swatch(self.colour(node), f"{end}: {prediction_text(tree, node)}")
            for end, node in ends.items()
            if lowest != highest
        ]

    def colour(self, node: int) -> str:
        along = self._position(node) * (len(_LOW_TO_HIGH) - 1)
        stop = min(int(along), len(_LOW_TO_HIGH) - 2)
        return _mixed(_LOW_TO_HIGH[stop], _LOW_TO_HIGH[stop + 1], along - stop)

    def bar(self, node: int) -> list[Segment]:
        """Return a bar filled as far as the node's mean lies along the scale."""
        filled = _SHORTEST_FILL + (1 - _SHORTEST_FILL) * self._position(node)
        bar = [Segment(Swatch(self.colour(node), ""), filled)]
        if filled < 1:
            bar.append(Segment(Swatch(_BAR_TRACK, ""), 1 - filled))
        return bar

    def _position(self, node: int) -> float:
        span = self._high - self._low
        return (float(self._means[node]) - self._low) / span if span else 0.5


def tint(colour: str) -> str:
    """Return a pale form of a colour, on which `INK` is easy to read."""
    return _mixed(PAPER, colour, _TINT_STRENGTH)


def _mixed(first: str, second: str, share_of_second: float) -> str:
    channels = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share_of_second) for a, b in channels).hex()
