"""A model beside the baselines."""

from typing import Any

import pandas as pd
from sklearn.base import is_regressor
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import check_cv, cross_validate
from sklearn.pipeline import Pipeline

from .._estimators.base import TreeEstimator
from .._estimators.baselines import OneRClassifier, ZeroRClassifier
from .._estimators.regressor import ID3Regressor
from .._estimators.unwrap import is_search


def compare_to_baselines(
    estimator: Any, X: Any, y: Any, *, cv: Any = 5, scoring: Any = None
) -> pd.DataFrame:
    """Cross-validate ZeroR, OneR and an estimator on the same folds.

    For a regressor, ZeroR is the mean and OneR is ``ID3Regressor(max_depth=1)``.

    Parameters
    ----------
    estimator : estimator
        Any classifier or regressor, Pipeline or search. It is cloned, not changed.
    X : table of shape (n_samples, n_features)
        The table. The baselines get it as it is.
    y : array-like of shape (n_samples,)
        The target.
    cv : int, splitter or iterable of (train, test), default=5
        The folds, as for ``cross_val_score``. For grouped folds pass
        ``splitter.split(X, y, groups)``.
    scoring : str or callable, default=None
        One metric, as for ``cross_val_score``; by default accuracy, or R².

    Returns
    -------
    DataFrame
        A row for each model: the ``mean`` score, its ``std`` over the folds, and the
        mean ``fit_time`` in seconds.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn_id3 import ID3Classifier, compare_to_baselines
    >>> X, y = load_wine(return_X_y=True)
    >>> compare_to_baselines(ID3Classifier(), X, y)["mean"].round(1).to_dict()
    {'ZeroR': 0.4, 'OneR': 0.8, 'ID3Classifier': 0.9}
    """
    if not (scoring is None or isinstance(scoring, str) or callable(scoring)):
        raise ValueError(
            f"scoring must be one metric, a name or a scorer; got {scoring!r}. Call "
            "compare_to_baselines once for each."
        )
    regression = is_regressor(estimator)
    if scoring is None:
        scoring = "r2" if regression else "accuracy"
    # A splitter without a seed would give each model other folds.
    folds = list(check_cv(cv, y, classifier=not regression).split(X, y))

    declared = _declared_categorical(estimator)
    if regression:
        zero, one = DummyRegressor(), ID3Regressor(max_depth=1, **declared)
    else:
        zero, one = ZeroRClassifier(), OneRClassifier(**declared)
    rows = {}
    for name, model in (
        ("ZeroR", zero),
        ("OneR", one),
        (type(estimator).__name__, estimator),
    ):
        run = cross_validate(
            model, X, y, cv=folds, scoring=scoring, error_score="raise"
        )
        scores = run["test_score"]
        rows[name] = (scores.mean(), scores.std(), run["fit_time"].mean())
    columns = ["mean", "std", "fit_time"]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("model")


def _declared_categorical(estimator: Any) -> dict[str, Any]:
    """Let OneR read the columns as our estimator does, if that one gets X unchanged."""
    while not isinstance(estimator, TreeEstimator):
        if isinstance(estimator, Pipeline) and len(estimator) == 1:
            estimator = estimator[0]
        elif is_search(estimator):
            estimator = estimator.estimator
        else:
            return {}
    parameters = estimator.get_params()
    return {k: v for k, v in parameters.items() if k == "categorical_features"}
