"""How each of a tree's segments fares on some rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from .._estimators.unwrap import unwrap
from .._export.labels import class_position
from .._export.probability import class_probability
from .._features.conditions import rule_text
from .._features.feature import EXACT_INTEGERS
from .._input.messages import sample
from .._input.outcomes import find_labels
from .._input.targets import encode_numbers, read_target
from .._input.weights import read_weights
from .._tree.tree import Tree
from .._tree.walk import walk_rules

_QUANTILE = 0.975
Floats = NDArray[np.float64]


def leaf_table(
    model: Any, X: Any, y: Any, *, positive: Any = None, sample_weight: Any = None
) -> pd.DataFrame:
    """Count the rows and the events in each segment of a tree, riskiest first.

    Parameters
    ----------
    model : estimator
        A fitted estimator of this package, or a search, Pipeline or threshold
        classifier around one.
    X : table of shape (n_samples, n_features)
        The training rows, or new ones, as ``model.predict`` takes them.
    y : array-like of shape (n_samples,)
        Their true targets.
    positive : class label, default=None
        The class that is the event; by default the second of two.
    sample_weight : array-like of shape (n_samples,), default=None
        Whole weights count as so many rows, unless the model's ``sample_weight_kind``
        is ``"importance"``. Other weights get a column ``weight``: ``rows`` and
        ``events`` then count rows, the rest is weighted, and intervals rest on Kish's
        effective number of rows. The model's ``class_weight`` is not applied.

    Returns
    -------
    DataFrame
        A row for each leaf, and for each split where some of these rows find no
        branch, by falling ``predicted``, the model's probability of the event. Each
        has its ``node`` and ``rule``; its ``rows`` and their ``share`` of all; its
        ``events`` and their ``rate``, with Wilson's 95% interval from ``low`` to
        ``high``; ``lift``, the rate over that of all rows; and ``captured``, the
        share of all events down to this row. In regression ``mean``, with Student's
        interval, replaces ``events``, ``rate``, ``lift`` and ``captured``. What has
        too few rows to be measured is NaN.

    Examples
    --------
    >>> from sklearn_id3 import ID3Classifier, datasets, leaf_table
    >>> X, y = datasets.load_weather(return_X_y=True)
    >>> table = leaf_table(ID3Classifier(max_depth=1).fit(X, y), X, y, positive="no")
    >>> table[["rule", "rows", "events", "rate", "low", "high", "captured"]].round(2)
                     rule  rows  events  rate   low  high  captured
    0     outlook = sunny     5       3   0.6  0.23  0.88       0.6
    1     outlook = rainy     5       2   0.4  0.12  0.77       1.0
    2  outlook = overcast     4       0   0.0  0.00  0.49       1.0
    """
    unwrapped = unwrap(model)
    tree, estimator = unwrapped.tree, unwrapped.estimator
    is_regression = tree.classes is None and positive is None
    event = None if is_regression else class_position(tree, positive, "positive")
    ends = estimator.apply(unwrapped.transform(X))
    target = read_target(y, len(ends))
    weights = read_weights(sample_weight, len(ends))
    if weights is None:
        weights = np.ones(len(ends))
    elif not weights.all():
        kept = np.flatnonzero(weights)
        ends, target, weights = ends[kept], target[kept], weights[kept]

    nodes = np.union1d(np.flatnonzero(tree.feature < 0), ends)
    predicted = (
        tree.predict(nodes) if event is None else class_probability(tree, event)[nodes]
    )
    order = np.argsort(-predicted, kind="stable")
    nodes, predicted = nodes[order], predicted[order]
    are_counts = (
        getattr(estimator, "sample_weight_kind", None) != "importance"
        and bool((weights == np.round(weights)).all())
        and weights.sum() <= EXACT_INTEGERS
    )
    segments = _Segments(nodes, ends, weights, are_counts)

    table = {"node": nodes, "rule": _rules(tree, nodes), "rows": segments.count(1)}
    weight = segments.total(weights)
    if not (are_counts or (weights == 1).all()):
        table["weight"] = weight
    table["share"] = weight / weight.sum()
    with np.errstate(divide="ignore", invalid="ignore"):
        if event is None:
            table |= _means(segments, encode_numbers(target), predicted)
        else:
            table |= _rates(segments, _is_event(tree, target, event), predicted)
    return pd.DataFrame(table)


@dataclass(frozen=True)
class _Segments:
    """The nodes in the table's order, and the node and the weight of each row."""

    nodes: NDArray[Any]
    ends: NDArray[Any]
    weights: Floats
    weights_are_counts: bool

    def total(self, values: Any) -> NDArray[Any]:
        return np.bincount(self.ends, values, self.nodes.max() + 1)[self.nodes]

    def count(self, marks: Any) -> NDArray[np.int64]:
        sizes = self.weights if self.weights_are_counts else np.ones(len(self.ends))
        return self.total(sizes * marks).astype(np.int64)

    def mean(self, values: Any) -> NDArray[Any]:
        return self.total(self.weights * values) / self.total(self.weights)

    def effective_rows(self) -> NDArray[Any]:
        """Return how many equal rows would measure a mean as precisely."""
        weight = self.total(self.weights)
        if self.weights_are_counts:
            return weight
        return weight**2 / self.total(self.weights**2)


def _rules(tree: Tree, nodes: NDArray[Any]) -> list[str]:
    rules = dict.fromkeys(nodes.tolist(), "")
    for visit, conditions in walk_rules(tree):
        if (node := visit.node) not in rules:
            continue
        if visit.is_last:
            rules[node] = rule_text(conditions, "shortest")
        else:
            stop = f"no branch fits {tree.features[tree.feature[node]].label}"
            rules[node] = rule_text(conditions, "shortest", then=stop)
    return list(rules.values())


def _is_event(tree: Tree, target: Any, event: int) -> NDArray[np.bool_]:
    assert tree.classes is not None
    positions, strangers = find_labels(target, tree.classes)
    if strangers:
        raise ValueError(
            f"y holds labels that the model lacks: {sample(strangers)}. Its classes "
            f"are {sample(tree.classes.tolist())}. Prepare y as it was for training, "
            "or leave those rows out."
        )
    return np.equal(positions, event)


def _rates(
    segments: _Segments, is_event: NDArray[np.bool_], predicted: Floats
) -> dict[str, Any]:
    rate, n, z = segments.mean(is_event), segments.effective_rows(), ndtri(_QUANTILE)
    centre = (rate + z**2 / (2 * n)) / (1 + z**2 / n)
    reach = z * np.sqrt(rate * (1 - rate) / n + (z / (2 * n)) ** 2) / (1 + z**2 / n)
    running = segments.total(segments.weights * is_event).cumsum()
    return {
        "events": segments.count(is_event),
        "rate": rate,
        "low": np.where(rate == 0, 0.0, centre - reach),
        "high": np.where(rate == 1, 1.0, centre + reach),
        "predicted": predicted,
        "lift": rate / (running[-1] / segments.weights.sum()),
        "captured": running / running[-1],
    }


def _means(segments: _Segments, values: Floats, predicted: Floats) -> dict[str, Any]:
    mean, n = segments.mean(values), segments.effective_rows()
    by_node = np.zeros(segments.nodes.max() + 1)
    by_node[segments.nodes] = mean
    variance = segments.mean((values - by_node[segments.ends]) ** 2)
    freedom = np.where(segments.count(1) > 1, n - 1, np.nan)
    reach = stdtrit(freedom, _QUANTILE) * np.sqrt(variance / freedom)
    return {
        "mean": mean,
        "low": mean - reach,
        "high": mean + reach,
        "predicted": predicted,
    }
