"""What the pictures say of each node, whatever draws it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..._estimators.unwrap import unwrap
from ..._features.conditions import Condition
from ..._tree.tree import Tree
from ..._tree.walk import Visit, walk
from ..labels import amount_text, check_max_depth, misclassified, prediction_text
from .highlight import highlighted_path
from .palette import ClassPalette, MeanPalette, Segment


@dataclass(frozen=True)
class Card:
    """A node as it is shown. Its texts are single lines, not escaped."""

    node: int
    parent: int
    depth: int
    condition: Condition | None
    """What leads here from the parent; None at the root."""
    feature: str | None
    """The column that the node tests; None if no children are shown."""
    prediction: str
    colour: str
    bar: list[Segment]
    support: str
    """``n = 5`` at a split; at an end, also how well the prediction suits the rows."""
    n_leaves_below: int
    on_path: bool
    is_fallback: bool
    """Whether the highlighted row stops here because no branch fits it."""

    @property
    def is_cut_off(self) -> bool:
        return self.feature is None and self.n_leaves_below > 0

    @property
    def title(self) -> str:
        return self.prediction if self.feature is None else self.feature

    @property
    def details(self) -> list[str]:
        """The small print under the bar."""
        details = [self.support]
        if self.is_cut_off:
            details.append(f"+ {self.n_leaves_below} leaves")
        if self.is_fallback:
            details.append(f"no branch fits: {self.prediction}")
        return details


class Picture:
    """The part of a model that is shown. Creating it checks the views' arguments."""

    def __init__(self, model: Any, max_depth: int | None, highlight: Any) -> None:
        check_max_depth(max_depth)
        unwrapped = unwrap(model)
        self.model_name = type(unwrapped.estimator).__name__
        self.tree = tree = unwrapped.tree
        self.path = highlighted_path(unwrapped, highlight)
        self._max_depth = max_depth
        self.levels = tree.levels[: None if max_depth is None else max_depth + 1]
        self.n_nodes: int = self.levels[-1].stop
        self.palette = (
            MeanPalette(tree, self.n_nodes)
            if tree.classes is None
            else ClassPalette(tree)
        )

    def deepest_level_within(self, n_nodes: int) -> int:
        """Return the greatest `max_depth` that shows no more than so many nodes."""
        return sum(level.stop <= n_nodes for level in self.levels) - 1

    def cards(self) -> Iterator[Card]:
        """Yield each node's card before its children's."""
        n_leaves = _leaves_below(self.tree)
        for visit in walk(self.tree, self._max_depth):
            yield self._card(visit, n_leaves[visit.node])

    def _card(self, visit: Visit, n_leaves_below: int) -> Card:
        tree, node = self.tree, visit.node
        on_path = visit.depth < len(self.path) and self.path[visit.depth] == node
        return Card(
            node=node,
            parent=int(tree.parent[node]),
            depth=visit.depth,
            condition=visit.condition,
            feature=None if visit.is_last else tree.features[tree.feature[node]].label,
            prediction=prediction_text(tree, node),
            colour=self.palette.colour(node),
            bar=self.palette.bar(node),
            support=_support(tree, node) if visit.is_last else _size(tree, node),
            n_leaves_below=n_leaves_below,
            on_path=on_path,
            is_fallback=on_path and node == self.path[-1] and not tree.is_leaf(node),
        )


def percent_text(share: float) -> str:
    """Write a share in whole percent, keeping 0% and 100% for none and all."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _size(tree: Tree, node: int) -> str:
    return f"n = {amount_text(tree.weight[node])}"


def _support(tree: Tree, node: int) -> str:
    weight = float(tree.weight[node])
    if tree.classes is None:
        deviation = amount_text(max(tree.impurity[node], 0) ** 0.5)
        return f"{_size(tree, node)}, sd {deviation}"
    # Rounded, as the node's weight and its classes' may be summed in different orders.
    share = abs(round(1 - misclassified(tree, node) / weight, 12))
    return f"{percent_text(share)} of {amount_text(weight)}"


def _leaves_below(tree: Tree) -> list[int]:
    counts = [0] * tree.node_count
    parents = tree.parent.tolist()
    for node in range(tree.node_count - 1, 0, -1):
        counts[parents[node]] += counts[node] or 1
    return counts
