"""The training rows at one node, read as a model reads them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from .._input.columns import kind_of
from .._input.containers import from_any
from .._input.ordered import read_ordered
from .._input.outcomes import find_labels
from .._input.tables import Table
from .._learning.examples import Examples
from .._learning.settings import ForcedSplit, Settings
from .._learning.splitting.criteria import CRITERIA
from .._tree.tree import Tree
from .base import TreeEstimator
from .classifier import ID3Classifier
from .growing import GrowingEstimator
from .parameters import check_parameters
from .paths import check_number, find_node, read_path
from .read_examples import read_examples, reading_of
from .regressor import ID3Regressor
from .self_sizing import SelfSizingTree, once_each_if_uniform
from .unwrap import Unwrapped, unwrap


@dataclass(frozen=True)
class NodeRows:
    """A table, and the part of it that reaches a node."""

    estimator: TreeEstimator
    everything: Examples
    examples: Examples
    depth: int
    tree: Tree | None = None
    """None if the estimator is not fitted, and only lends its settings."""
    node: int = 0

    @cached_property
    def settings(self) -> Settings:
        if isinstance(self.estimator, GrowingEstimator):
            return self.estimator._settings(self.everything)
        return Settings(CRITERIA["info_gain"])

    @property
    def are_as_fitted(self) -> bool:
        """Whether these rows are as many, and as heavy, as the tree has it."""
        return self.tree is not None and np.allclose(
            [self.examples.total_size, self.examples.total_weight],
            [self.tree.n_samples[self.node], self.tree.weight[self.node]],
            atol=0,
            rtol=1e-9,
        )

    @property
    def forced_split(self) -> ForcedSplit | None:
        forced = self.settings.forced
        return forced[self.depth] if self.depth < len(forced) else None

    @property
    def own_split(self) -> ForcedSplit | None:
        """The split that the tree has made of these rows, if it has."""
        tree, node = self.tree, self.node
        if tree is None or tree.is_leaf(node) or not self.are_as_fitted:
            return None
        j, routes = int(tree.feature[node]), tree.routes[node]
        thresholds = tree.cuts[node]["threshold"]
        if tree.features[j].ordered:
            levels = routes[routes["code"] < len(tree.features[j].categories)]
            thresholds = levels["code"][:-1][np.diff(levels["branch"]) > 0]
        return ForcedSplit(j, float(thresholds[0]) if len(thresholds) else None)


def rows_at(model: Any, node: Any, X: Any, y: Any, sample_weight: Any) -> NodeRows:
    """Read the rows at a node of a model that is fitted, unfitted or None."""
    if model is None:
        where, model = "Without a model", _textbook_model(y)
    else:
        where = "Until the model is fitted"
    last = model[-1] if isinstance(model, Pipeline) else model
    if not isinstance(last, TreeEstimator) or "tree_" in vars(last):
        return rows_in(unwrap(model), node, X, y, sample_weight)

    check_parameters(last)
    if last is not model and len(model) > 1:
        X = clone(model[:-1]).fit_transform(X, y)
    everything, _ = _read(last, X, y, sample_weight)
    if not isinstance(node, Mapping):
        check_number(node, 1, where)
        return NodeRows(last, everything, everything, 0)
    reaches = np.ones(len(everything.targets), bool)
    for j, step in read_path(node, everything.features).items():
        reaches &= step.admits(everything.columns[j])
    if not reaches.any():
        raise ValueError(f"No row of X has {dict(node)!r}. Choose another path.")
    return NodeRows(last, everything, everything.take(reaches), len(node))


def rows_in(
    model: Unwrapped, node: Any, X: Any, y: Any, sample_weight: Any
) -> NodeRows:
    """Read the rows at a node of a fitted model. They need not be its own."""
    estimator, tree = model.estimator, model.tree
    node, X = find_node(tree, node), model.transform(X)
    name_of = estimator._read_table(X).name
    as_fitted = {
        "categorical_features": estimator.is_categorical_,
        "ordered_features": {
            name_of(j): f.categories for j, f in enumerate(tree.features) if f.ordered
        },
    }
    everything, table = _read(estimator, X, y, sample_weight, audit=False, **as_fitted)
    everything = _in_terms_of(tree, everything)
    ends = tree.router.route(estimator._encode(table), table.n_rows)
    reaches = tree.at_or_below(np.arange(tree.node_count) == node)[ends]
    if not reaches.any():
        raise ValueError(f"No row of X reaches node {node}. Pass the training rows.")
    depth = int(tree.depth[node])
    return NodeRows(estimator, everything, everything.take(reaches), depth, tree, node)


def _read(
    estimator: TreeEstimator, X: Any, y: Any, sample_weight: Any, **options: Any
) -> tuple[Examples, Table]:
    options = reading_of(estimator) | options
    examples, table = read_examples(X, y, sample_weight, **options)
    if isinstance(estimator, SelfSizingTree):
        examples = once_each_if_uniform(examples)
    return examples, table


def _textbook_model(y: Any) -> TreeEstimator:
    """Fractions can be no labels, so they ask for regression."""
    array = from_any(y)
    is_numbers = array.ndim == 1 and kind_of(array) == "numeric"
    if is_numbers and (read_ordered(array, "numeric", "y").values % 1 > 0).any():
        return ID3Regressor()
    return ID3Classifier()


def _in_terms_of(tree: Tree, examples: Examples) -> Examples:
    """Take the tree's names for the columns, and its classes unless y has others."""
    pairs = zip(examples.features, tree.features, strict=True)
    features = tuple(replace(own, name=f.name, named=f.named) for own, f in pairs)
    examples = replace(examples, features=features)
    if tree.classes is None:
        return examples
    targets = find_labels(examples.classes, tree.classes)[0][examples.targets]
    if targets.min() < 0:
        return examples
    return replace(examples, targets=targets.astype(np.int32), classes=tree.classes)
