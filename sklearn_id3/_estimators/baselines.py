"""The baselines that any model should beat."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Tags

from .._features.feature import feature_index
from .._input.audits.identifiers import audit_used_columns
from .._learning.baselines.one_rule import learn_one_rule, learn_zero_rule, least_error
from .._storage.state import load_array
from .._tree.tree import Tree
from .base import TreeClassifier
from .read_examples import examples_for


class Baseline(TreeClassifier):
    """A classifier too simple to be held to scikit-learn's test of accuracy."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


class ZeroRClassifier(Baseline):
    """Predict the heaviest class, whatever the row holds.

    Attributes
    ----------
    tree_, classes_, n_features_in_, feature_names_in_, is_categorical_
        As in `ID3Classifier`. The tree is a single leaf.

    Examples
    --------
    >>> from sklearn_id3 import ZeroRClassifier, datasets
    >>> X, y = datasets.load_weather(return_X_y=True)
    >>> ZeroRClassifier().fit(X, y).score(X, y) == 9 / 14
    True
    """

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> None:
        self._adopt(learn_zero_rule(examples_for(self, X, y, sample_weight)))


class OneRClassifier(Baseline):
    """Holte's OneR: predict from the one column whose rule errs least.

    A rule gives each value of a column its heaviest class. An ordered column is first
    cut into buckets, the outer two open-ended. Gaps have a branch of their own.

    Parameters
    ----------
    min_bucket_size : int, default=6
        The fewest rows of its own class in a bucket, the last one excepted.
    categorical_features : "from_dtype", "all" or array-like, default="from_dtype"
        Further columns to treat as categorical: names, positions or a mask.
    handle_unknown : {"fallback", "error"}, default="fallback"
        For a category never seen in training: predict the heaviest class, or raise
        an error.

    Attributes
    ----------
    feature_ : str or int
        The chosen column's name, or its position without names. Ties go left.
    error_rates_ : Series
        The share of the training weight that each column's rule gets wrong.
    tree_, classes_, n_features_in_, feature_names_in_, is_categorical_
        As in `ID3Classifier`. The tree has depth 1, or 0 if there is one class or
        the rule has one branch.

    Examples
    --------
    >>> from sklearn_id3 import OneRClassifier, datasets
    >>> model = OneRClassifier().fit(*datasets.load_weather(return_X_y=True))
    >>> model.feature_, (model.error_rates_ * 14).round().tolist()
    ('outlook', [4.0, 5.0, 4.0, 5.0])
    """

    error_rates_: "pd.Series[float]"
    _DERIVED = (*TreeClassifier._DERIVED, "feature_", "error_rates_")

    def __init__(
        self,
        *,
        min_bucket_size: int = 6,
        categorical_features: Any = "from_dtype",
        handle_unknown: str = "fallback",
    ) -> None:
        self.min_bucket_size = min_bucket_size
        self.categorical_features = categorical_features
        self.handle_unknown = handle_unknown

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> None:
        examples = examples_for(self, X, y, sample_weight)
        tree, error_rates = learn_one_rule(examples, self.min_bucket_size)
        used = tree.feature[tree.feature >= 0].tolist()
        audit_used_columns(tree.features, examples.columns, used, examples.n_whole_rows)
        self._adopt(tree, error_rates_=error_rates)

    def _dump_fitted(self) -> dict[str, Any]:
        return super()._dump_fitted() | {"error_rates": self.error_rates_.to_numpy()}

    def _load_fitted(self, state: dict[str, Any], **fitted: Any) -> None:
        n_features = len(state["features"])
        rates = load_array(state["error_rates"], np.float64, n_features, "error_rates")
        super()._load_fitted(state, error_rates_=rates)

    def _adopt(self, tree: Tree, **fitted: Any) -> None:
        index = feature_index(tree.features)
        rates = pd.Series(np.array(fitted["error_rates_"]), index, name="error_rate")
        chosen = tree.features[least_error(rates.to_numpy())]
        super()._adopt(tree, feature_=chosen.name, error_rates_=rates)
