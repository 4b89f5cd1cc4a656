"""The gain table at a node."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._estimators.base import TreeEstimator
from .._estimators.baselines import OneRClassifier
from .._estimators.examples import read_examples
from .._estimators.growing import GrowingEstimator
from .._estimators.unwrap import Unwrapped, unwrap
from .._features.feature import Feature, feature_index
from .._features.thresholds import decode
from .._learning.baselines.one_rule import score_rules
from .._learning.examples import Examples
from .._learning.settings import Settings
from .._learning.splitting.candidates import (
    Candidates,
    find_candidates,
    measure,
    partitioned,
)
from .._learning.splitting.criteria import CRITERIA, VARIANCE

_BARS = {
    "one_value": "barred: it has one value here",
    "leaf_size": "barred: no split leaves min_samples_leaf and "
    "min_weight_fraction_leaf in every branch",
    "direction": "barred: every split goes against monotonic_cst",
    "penalty": "barred: its gain does not exceed its penalty",
    "below_average": "barred: its gain less its penalty is under the average",
}
_STOPS = {
    "pure": "the node is pure",
    "impurity": "the impurity is at or under impurity_threshold",
    "depth": "the node is at max_depth",
    "size": "the node has fewer rows than min_samples_split",
    "no_split": "no feature can divide the node",
    "min_gain": "the best score is under min_gain",
}
_TEXTBOOK = Settings(CRITERIA["info_gain"])


def split_table(
    X: Any, y: Any, *, model: Any = None, node: int = 0, sample_weight: Any = None
) -> pd.DataFrame:
    """Score each feature's best split at a node, by the learner's own code.

    Parameters
    ----------
    X : table of shape (n_samples, n_features)
        The whole training table, whichever the node.
    y : array-like of shape (n_samples,)
        The target.
    model : estimator, default=None
        A fitted estimator of this package, or a search or Pipeline that ends in one.
        Its settings apply. Without it, those of ``ID3Classifier()`` do.
    node : int, default=0
        The model's node whose rows are scored, as in `explain` or ``apply``.
    sample_weight : array-like of shape (n_samples,), default=None
        The weights that the model was fitted with.

    Returns
    -------
    DataFrame
        A row for each feature. Its split is measured by ``mean_info``, ``info_gain``,
        ``split_info``, ``gain_ratio``, ``gini_gain``, ``chi_square`` and
        ``error_rate``, or in regression by ``mean_variance`` and
        ``variance_reduction``. Then come ``n_branches``, ``threshold``, ``penalty``
        (in bits per row), the ``score`` by which features compete, ``chosen``, and a
        ``note`` on why a feature is barred or, at a leaf, why growth stopped.
        ``attrs`` holds the node's ``n_samples``, ``impurity`` and ``stop_reason``.

    Examples
    --------
    >>> from sklearn_id3 import datasets, split_table
    >>> X, y = datasets.load_weather(return_X_y=True)
    >>> split_table(X, y)[["info_gain", "gain_ratio", "chosen"]].round(3)
                 info_gain  gain_ratio  chosen
    feature
    outlook          0.247       0.156    True
    temperature      0.029       0.019   False
    humidity         0.152       0.152   False
    windy            0.048       0.049   False
    """
    if model is None:
        _check_node(node, 1, "Without a model")
        examples, _ = read_examples(X, y, sample_weight)
        found = find_candidates(examples, _TEXTBOOK)
        return _table(examples, found, found.best, _STOPS.get(found.stop or ""))

    unwrapped = unwrap(model)
    estimator, tree = unwrapped.estimator, unwrapped.estimator.tree_
    _check_node(node, tree.node_count, "In this model")
    everything, examples = _examples_at(unwrapped, node, X, y, sample_weight)
    if isinstance(estimator, GrowingEstimator):
        found = find_candidates(
            examples, estimator._settings(everything), tree.depth[node]
        )
    elif isinstance(estimator, OneRClassifier):
        found = score_rules(examples, estimator.min_bucket_size)
    else:
        found = find_candidates(examples, _TEXTBOOK)
    reason = _why_a_leaf(estimator, node, found) if tree.is_leaf(node) else None
    return _table(examples, found, tree.feature[node], reason)


def _check_node(node: Any, n_nodes: int, where: str) -> None:
    if (
        not isinstance(node, Integral)
        or isinstance(node, bool)
        or not 0 <= int(node) < n_nodes
    ):
        raise ValueError(
            f"{where}, node must be an integer from 0 to {n_nodes - 1}; got {node!r}."
        )


def _examples_at(
    model: Unwrapped, node: int, X: Any, y: Any, sample_weight: Any
) -> tuple[Examples, Examples]:
    """Return all the examples, and those that reach the node."""
    estimator, tree, X = model.estimator, model.tree, model.transform(X)
    estimator._read_table(X)
    everything, table = read_examples(
        X,
        y,
        sample_weight,
        classify=tree.classes is not None,
        categorical_features=estimator.is_categorical_,
        class_weight=getattr(estimator, "class_weight", None),
        audit=False,
    )
    is_below = np.arange(tree.node_count) == node
    for level in tree.levels[tree.depth[node] + 1 :]:
        is_below[level] = is_below[tree.parent[level]]
    ends = tree.router.route(estimator._encode(table), table.n_rows)
    if not is_below[ends].any():
        raise ValueError(f"No row of X reaches node {node}. Pass the training rows.")
    pairs = zip(everything.features, tree.features, strict=True)
    features = tuple(replace(own, name=fitted.name) for own, fitted in pairs)
    return everything, replace(everything.take(is_below[ends]), features=features)


def _why_a_leaf(estimator: TreeEstimator, node: int, found: Candidates) -> str:
    if found.stop == "pure":
        return _STOPS["pure"]
    if isinstance(estimator, OneRClassifier):
        return "OneR makes one split" if node else "the best rule has one branch"
    if not isinstance(estimator, GrowingEstimator):
        return "ZeroR makes no split"
    if found.stop:
        return _STOPS[found.stop]
    if getattr(estimator, "pruning", None) or estimator.ccp_alpha:
        return "its subtree was pruned"
    return "these rows could be split, so they are not the ones it was fitted on"


def _table(
    examples: Examples, found: Candidates, chosen: int, stop_reason: str | None
) -> pd.DataFrame:
    one_branch = np.zeros(len(examples.targets), np.int8)
    partitions = [
        one_branch if split["branches"] is None else split["branches"]
        for split in found.splits
    ]
    table = pd.DataFrame(
        _measures(partitioned(examples, partitions)), feature_index(examples.features)
    )
    bars = [split["verdict"] for split in found.splits]
    table.loc[[bar == "leaf_size" for bar in bars]] = np.nan
    table["n_branches"] = np.maximum(found.column("n_branches"), 1).astype(int)
    table["threshold"] = list(map(_threshold, examples.features, found.splits))
    table["penalty"] = found.column("penalty")
    table["score"] = np.where(np.array(bars, bool), np.nan, found.column("score"))
    table["chosen"] = np.arange(len(table)) == chosen
    leaf_note = stop_reason and f"leaf: {stop_reason}"
    table["note"] = ["; ".join(filter(None, [leaf_note, _BARS.get(b)])) for b in bars]
    table.attrs = {
        "n_samples": examples.total_size,
        "impurity": found.impurity,
        "stop_reason": stop_reason,
    }
    return table


def _measures(splits: Examples) -> dict[str, NDArray[np.float64]]:
    if splits.classes is None:
        variance = measure(splits, VARIANCE)
        return {
            "mean_variance": variance.remaining,
            "variance_reduction": variance.column("score"),
        }
    by = {name: measure(splits, criterion) for name, criterion in CRITERIA.items()}
    return {
        "mean_info": by["info_gain"].remaining,
        "info_gain": by["info_gain"].column("score"),
        "split_info": by["gain_ratio"].column("split_info"),
        "gain_ratio": by["gain_ratio"].column("score"),
        "gini_gain": by["gini"].column("score"),
        "chi_square": by["chi_square"].column("score"),
        "error_rate": by["error"].remaining,
    }


def _threshold(feature: Feature, split: dict[str, Any]) -> Any:
    return (
        np.nan if np.isinf(split["threshold"]) else decode(feature, split["threshold"])
    )
