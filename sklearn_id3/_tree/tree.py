"""The fitted tree."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._features.feature import Feature
from .ragged import Ragged
from .routing import Router

# Class weights this close, relatively, are a tie: sums in another order differ so.
_CLASS_TIE = 1e-12

NODE_ARRAYS = {
    "feature": np.int32,
    "n_branches": np.int32,
    "default_branch": np.int32,
    "weight": np.float64,
    "n_samples": np.float64,
    "impurity": np.float64,
}


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A fitted tree as flat, read-only arrays with one entry per node.

    Nodes are numbered level by level from the root, node 0, so a node's children are
    consecutive and come after it. ``docs/api.md`` describes each attribute.
    """

    features: tuple[Feature, ...]
    classes: NDArray[Any] | None
    """The class labels; None in a regression tree."""
    feature: NDArray[np.int32]
    """The position of the column that the node tests; -1 at a leaf."""
    n_branches: NDArray[np.int32]
    default_branch: NDArray[np.int32]
    """The branch for an ordered column's gaps, or for categories without a route.
    With -1 such rows stop at the node."""
    weight: NDArray[np.float64]
    n_samples: NDArray[np.float64]
    """Training rows at the node, each counted as ``max(sample_weight, 1)``."""
    impurity: NDArray[np.float64]
    cuts: Ragged
    """Rising thresholds. A value takes branch i if it is above i of them."""
    routes: Ragged
    """Category codes, rising, with their branches. A gap is ``len(categories)``."""
    class_weights: Ragged
    """The classes present at the node, rising, with their weights."""
    estimates: NDArray[np.float64] | None = None
    """A row per node: a regression mean, or smoothed class probabilities. Without
    them a node predicts its class shares."""

    def __post_init__(self) -> None:
        for held in vars(self).values():
            for array in vars(held).values() if isinstance(held, Ragged) else [held]:
                if isinstance(array, np.ndarray):
                    array.setflags(write=False)

    def __repr__(self) -> str:
        return f"<Tree: {self.n_leaves} leaves, depth {self.max_depth}>"

    def __reduce__(self) -> Any:
        return Tree, tuple(getattr(self, field.name) for field in fields(self))

    @property
    def node_count(self) -> int:
        return len(self.feature)

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.feature < 0))

    @property
    def max_depth(self) -> int:
        return len(self.levels) - 1

    def is_leaf(self, node: int) -> bool:
        return bool(self.feature[node] < 0)

    def children(self, node: int) -> range:
        first = int(self.first_child[node])
        return range(first, first + int(self.n_branches[node]))

    @cached_property
    def first_child(self) -> NDArray[np.int32]:
        ends = np.cumsum(self.n_branches, dtype=np.int32)
        return _frozen(ends - self.n_branches + 1)

    @cached_property
    def router(self) -> Router:
        return Router(self)

    @cached_property
    def levels(self) -> tuple[slice, ...]:
        """The nodes at each depth."""
        levels = [slice(0, 1)]
        while (start := levels[-1].stop) < self.node_count:
            levels.append(slice(start, self.children(start - 1).stop))
        return tuple(levels)

    @cached_property
    def depth(self) -> NDArray[np.intp]:
        widths = [level.stop - level.start for level in self.levels]
        return _frozen(np.repeat(np.arange(len(widths)), widths))

    @cached_property
    def parent(self) -> NDArray[np.intp]:
        """Each node's parent; -1 for the root."""
        parents = np.repeat(np.arange(self.node_count), self.n_branches)
        return _frozen(np.concatenate([[-1], parents]))

    @cached_property
    def prediction(self) -> NDArray[Any]:
        """Each node's mean, or the position of its class: the first of any tied."""
        if self.estimates is None:
            weights, starts = self.class_weights.items, self.class_weights.offsets[:-1]
            most = np.maximum.reduceat(weights["weight"], starts)
            leads = _ties(weights["weight"], most[self.class_weights.owners])
            labels = np.where(leads, weights["label"], np.iinfo(np.int32).max)
            return _frozen(np.minimum.reduceat(labels, starts))
        if self.classes is None:
            return self.estimates[:, 0]
        most = self.estimates.max(axis=1, keepdims=True)
        return _frozen(_ties(self.estimates, most).argmax(axis=1))

    def predict(self, nodes: Any) -> NDArray[Any]:
        """Return the label or the number that each of these nodes predicts."""
        predictions = self.prediction.take(nodes)
        return predictions if self.classes is None else self.classes.take(predictions)

    def probabilities(self, nodes: Any) -> NDArray[np.float64]:
        """Return these nodes' class probabilities, whose argmax is `prediction`."""
        nodes = np.asarray(nodes)
        if len(nodes) > self.node_count:
            return self.probabilities(np.arange(self.node_count)).take(nodes, axis=0)
        rows = self.shares(nodes) if self.estimates is None else self.estimates[nodes]
        rows[np.arange(len(nodes)), self.prediction[nodes]] = rows.max(axis=1)
        return rows

    def shares(self, nodes: Any) -> NDArray[np.float64]:
        """Return each class's share of these nodes' training weight, unsmoothed."""
        if self.classes is None:
            raise TypeError("A regression tree has no classes.")
        nodes = np.asarray(nodes)
        present = self.class_weights.take(nodes)
        rows = np.zeros((len(nodes), len(self.classes)))
        rows[present.owners, present.items["label"]] = present.items["weight"]
        rows /= self.weight[nodes, np.newaxis]
        return rows

    def confidence(self, nodes: Any) -> NDArray[np.float64]:
        """Return the probability of each of these nodes' own class; NaN if none."""
        if self.classes is None:
            return np.full(np.shape(nodes), np.nan)
        if self.estimates is not None:
            return self.estimates.max(axis=1)[nodes]
        return self.majority_weight[nodes] / self.weight[nodes]

    @cached_property
    def majority_weight(self) -> NDArray[np.float64]:
        """The weight of each node's heaviest class."""
        weights = self.class_weights.items["weight"]
        return _frozen(np.maximum.reduceat(weights, self.class_weights.offsets[:-1]))

    def collapse(self, into_leaves: NDArray[np.bool_]) -> "Tree":
        """Return the tree with the masked nodes made leaves."""
        kept = np.ones(self.node_count, bool)
        for level in self.levels[1:]:
            parents = self.parent[level]
            kept[level] = kept[parents] & ~into_leaves[parents]
        nodes = np.flatnonzero(kept)
        cut_off = into_leaves[nodes]
        arrays: dict[str, Any] = {n: getattr(self, n)[nodes] for n in NODE_ARRAYS}
        arrays["feature"][cut_off] = arrays["default_branch"][cut_off] = -1
        arrays["n_branches"][cut_off] = 0
        return replace(
            self,
            **arrays,
            cuts=self.cuts.take(nodes, emptied=cut_off),
            routes=self.routes.take(nodes, emptied=cut_off),
            class_weights=self.class_weights.take(nodes),
            estimates=None if self.estimates is None else self.estimates[nodes],
        )


def _ties(weights: NDArray[Any], most: NDArray[Any]) -> NDArray[np.bool_]:
    return weights >= most * (1 - _CLASS_TIE)


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(write=False)
    return array
