"""Where boxes and edge labels go, so that none overlap. Lengths are in points.

The tree is laid out *across* its levels and *along* its depth. Those are x and y when
it grows downward, and y and x when it grows sideways.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

Point = tuple[float, float]
# How far a subtree reaches to either side of its root, at each of its levels.
Outline = list[tuple[float, float]]

_GAP_ACROSS = 9.0
_STEM = 9.0
_BEFORE_LABEL = 8.0
_AFTER_LABEL = 6.0
# Readers expect a tree to grow downward, so sideways must be clearly larger to win.
_SIDEWAYS_ADVANTAGE = 1.15


class Size(NamedTuple):
    width: float
    height: float


SLIDE = Size(900, 500)


class Box(NamedTuple):
    """A rectangle; y grows downward."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class Measured:
    """A node to be placed."""

    parent: int
    """The parent's position in the list, which is before this node's; -1 if none."""
    depth: int
    card: Size
    label: Size


@dataclass(frozen=True)
class Placed:
    """A node's place."""

    card: Box
    label: Box
    edge: list[list[Point]]
    """Lines from the parent to the label, and from the label to the card."""


@dataclass(frozen=True)
class Layout:
    nodes: list[Placed]
    size: Size


def scale_to_fit(size: Size, room: Size) -> float:
    return min(room.width / size.width, room.height / size.height)


def is_better_sideways(downward: Size, sideways: Size, room: Size) -> bool:
    """Tell whether a tree is more legible in this room if it grows to the right."""
    gain = min(scale_to_fit(sideways, room), 1) / scale_to_fit(downward, room)
    return gain > _SIDEWAYS_ADVANTAGE


def lay_out(nodes: Sequence[Measured], room: Size) -> Layout:
    """Place the nodes, growing in the direction that suits the room."""
    downward = _downward(nodes)
    turned = [
        Measured(node.parent, node.depth, _turned(node.card), _turned(node.label))
        for node in nodes
    ]
    sideways = _transposed(_downward(turned))
    return (
        sideways if is_better_sideways(downward.size, sideways.size, room) else downward
    )


def _downward(nodes: Sequence[Measured]) -> Layout:
    centres, width = _across(nodes)
    forks, card_tops, height = _along(nodes)
    placed: list[Placed] = []
    for node, x in zip(nodes, centres, strict=True):
        fork, top = forks[node.depth], card_tops[node.depth]
        card = Box(x - node.card.width / 2, top, *node.card)
        label_top = (fork + _BEFORE_LABEL + top - _AFTER_LABEL - node.label.height) / 2
        label = Box(x - node.label.width / 2, label_top, *node.label)
        edge = []
        if node.parent >= 0:
            start, above = centres[node.parent], placed[node.parent].card
            stem = [(start, above.top + above.height), (start, fork)]
            edge = [
                [*stem, (x, fork), (x, label.top)],
                [(x, label.top + label.height), (x, top)],
            ]
        placed.append(Placed(card, label, edge))
    return Layout(placed, Size(width, height))


def _along(nodes: Sequence[Measured]) -> tuple[list[float], list[float], float]:
    """Return where each level's edges fork and its cards begin, and the full length."""
    n_levels = max(node.depth for node in nodes) + 1
    labels, cards = [0.0] * n_levels, [0.0] * n_levels
    for node in nodes:
        labels[node.depth] = max(labels[node.depth], node.label.height)
        cards[node.depth] = max(cards[node.depth], node.card.height)
    forks, card_tops, end = [0.0], [0.0], cards[0]
    for label, card in zip(labels[1:], cards[1:], strict=True):
        forks.append(end + _STEM)
        card_tops.append(forks[-1] + _BEFORE_LABEL + label + _AFTER_LABEL)
        end = card_tops[-1] + card
    return forks, card_tops, end


def _across(nodes: Sequence[Measured]) -> tuple[list[float], float]:
    """Return each node's centre and the full breadth (Reingold and Tilford's way)."""
    children: list[list[int]] = [[] for _ in nodes]
    for position, node in enumerate(nodes[1:], 1):
        children[node.parent].append(position)

    from_parent = [0.0] * len(nodes)
    outlines: dict[int, Outline] = {}
    for position, node in reversed(list(enumerate(nodes))):
        below = [outlines.pop(child) for child in children[position]]
        outline: Outline = []
        for child, own, shift in zip(
            children[position], below, _spread(below), strict=True
        ):
            from_parent[child] = shift
            outline = _joined(outline, own, shift)
        reach = max(node.card.width, node.label.width) / 2
        outlines[position] = [(-reach, reach), *outline]

    lefts, rights = zip(*outlines[0], strict=True)
    centres = [-min(lefts)]
    for node, shift in zip(nodes[1:], from_parent[1:], strict=True):
        centres.append(centres[node.parent] + shift)
    return centres, max(rights) - min(lefts)


def _spread(siblings: list[Outline]) -> list[float]:
    """Return the siblings' distances from their parent, which is midway."""
    # Packing from one side leaves small subtrees huddled there, so average both sides.
    mirrored = [[(-right, -left) for left, right in own] for own in siblings[::-1]]
    both = zip(_packed(siblings), _packed(mirrored)[::-1], strict=True)
    shifts = [(from_left - from_right) / 2 for from_left, from_right in both]
    return [shift - (shifts[0] + shifts[-1]) / 2 for shift in shifts]


def _packed(siblings: list[Outline]) -> list[float]:
    shifts = []
    outline: Outline = []
    for own in siblings:
        facing = zip(outline, own, strict=False)
        needed = (right + _GAP_ACROSS - left for (_, right), (left, _) in facing)
        shifts.append(max(needed, default=0.0))
        outline = _joined(outline, own, shifts[-1])
    return shifts


def _joined(outline: Outline, following: Outline, shift: float) -> Outline:
    moved = [(left + shift, right + shift) for left, right in following]
    return [((a or b)[0], (b or a)[1]) for a, b in zip_longest(outline, moved)]


def _turned(size: Size) -> Size:
    return Size(size.height, size.width)


def _transposed(layout: Layout) -> Layout:
    def flipped(box: Box) -> Box:
        return Box(box.top, box.left, box.height, box.width)

    nodes = [
        Placed(
            flipped(node.card),
            flipped(node.label),
            [[(y, x) for x, y in line] for line in node.edge],
        )
        for node in layout.nodes
    ]
    return Layout(nodes, _turned(layout.size))
