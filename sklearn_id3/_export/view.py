"""The options that the text and the pictures share, checked and applied."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._estimators.baselines import OneRClassifier, ZeroRClassifier
from .._estimators.unwrap import unwrap
from .._features.values import plain_text
from .._input.messages import sample
from .._tree.tree import Tree
from .._tree.walk import Visit
from .labels import (
    amount_text,
    class_position,
    class_positions,
    mean_text,
    probability_text,
)
from .probability import class_probability
from .tallies import Tallies

_EXTRAS = ("node", "impurity", "gain", "counts")
# With more classes, the counts name only this many of those that are present.
_MOST_COUNTS = 10


class View:
    """A model's tree, and the words for its nodes. Texts are not escaped."""

    def __init__(
        self,
        model: Any,
        max_depth: int | None,
        show: Any,
        probability_of: Any,
        class_names: Any,
    ) -> None:
        self.max_depth = _checked_depth(max_depth)
        self.show = _checked_extras(show)
        self.unwrapped = unwrap(model)
        self.tree = tree = self.unwrapped.tree
        self.tallies = Tallies(tree)
        self.class_names = _class_names(tree, class_names)
        self.event = (
            None
            if probability_of is None
            else class_position(tree, probability_of, "probability_of")
        )

    @cached_property
    def event_probabilities(self) -> NDArray[np.float64]:
        """The probability that each node gives the class `event`."""
        assert self.event is not None
        return class_probability(self.tree, self.event)

    @property
    def gives_shares(self) -> bool:
        """Whether a node's probabilities are just the shares of its training weight."""
        tree = self.tree
        is_adjusted = tree.policy.smoothing or any(tree.policy.directions)
        return not is_adjusted and tree.values is None

    def outcome(self, node: int) -> str:
        """Write a node's class, its mean, or the probability that was asked for."""
        if self.event is None:
            return self._prediction(node)
        probability = probability_text(self.event_probabilities[node])
        return f"P({self.class_names[self.event]}) = {probability}"

    def decision(self, node: int) -> list[str]:
        """Name the prediction, if `outcome` is a probability that does not imply it."""
        if self.event is None or self.tree.policy.takes_top_class:
            return []
        return [f"predicts {self._prediction(node)}"]

    def extras(self, visit: Visit) -> list[str]:
        """Write what `show` asks for."""
        node, extras = visit.node, []
        if "node" in self.show:
            extras.append(f"node {node}")
        if "impurity" in self.show:
            impurity = self._measure_text(self.tree.impurity[node])
            extras.append(f"{self._impurity_name} = {impurity}")
        if "gain" in self.show and not visit.is_last:
            extras.append(f"gain = {self._measure_text(self._gain(node))}")
        if "counts" in self.show and self.tree.classes is not None:
            extras.append(self._counts(node))
        return extras

    def _prediction(self, node: int) -> str:
        if self.tree.classes is None:
            return mean_text(self.tree, node)
        return self.class_names[self.tree.prediction[node]]

    @property
    def _impurity_name(self) -> str:
        if self.tree.classes is None:
            return "variance"
        estimator = self.unwrapped.estimator
        if isinstance(estimator, OneRClassifier | ZeroRClassifier):
            return "error"
        criterion = getattr(estimator, "criterion", None)
        return criterion if criterion in ("gini", "error") else "entropy"

    def _gain(self, node: int) -> float:
        return float(self.tree.loss_saved[node] / self.tree.weight[node])

    def _measure_text(self, measure: float) -> str:
        measure = max(0.0, measure)
        if self.tree.classes is None:
            return amount_text(measure)
        return f"{measure:.2g}" if 0 < measure < 0.001 else f"{measure:.3f}"

    def _counts(self, node: int) -> str:
        tallies, names = self.tallies, self.class_names
        counts = tallies.class_rows(node) or tallies.class_weights(node)
        shown: Iterable[int] = range(len(names))
        if len(names) > _MOST_COUNTS:
            shown = sorted(sorted(counts, key=lambda k: -counts[k])[:_MOST_COUNTS])
        texts = [f"{names[k]}: {amount_text(counts.get(k, 0))}" for k in shown]
        if len(counts) > _MOST_COUNTS:
            texts.append(f"{len(counts) - _MOST_COUNTS} more classes")
        return ("" if tallies.knows_class_rows else "weight of ") + ", ".join(texts)


def _checked_depth(max_depth: Any) -> int | None:
    is_whole = isinstance(max_depth, Integral) and not isinstance(max_depth, bool)
    if max_depth is not None and not (is_whole and max_depth >= 0):
        raise ValueError(
            f"max_depth must be None or an integer, 0 or more; got {max_depth!r}."
        )
    return None if max_depth is None else int(max_depth)


def _checked_extras(show: Any) -> set[str]:
    if show is None:
        return set()
    is_list = isinstance(show, Iterable) and not isinstance(show, str)
    names = list(show) if is_list else [show]
    if not all(isinstance(name, str) and name in _EXTRAS for name in names):
        raise ValueError(f"show must list some of {sample(_EXTRAS)}; got {show!r}.")
    return set(names)


def _class_names(tree: Tree, given: Any) -> list[str]:
    if tree.classes is None:
        if given is not None:
            raise ValueError("class_names needs a classifier; got a regressor.")
        return []
    names = list(tree.classes)
    if isinstance(given, Mapping):
        positions = class_positions(tree, given, "Each key of class_names")
        for position, name in zip(positions, given.values(), strict=True):
            names[position] = name
    elif given is not None:
        if isinstance(given, pd.Series) or np.shape(given) != (len(names),):
            raise ValueError(
                "class_names must be a dict from label to text, or a list of "
                f"{len(names)} texts in the order of classes_; got {given!r}."
            )
        names = list(given)
    return [plain_text(name) for name in names]
