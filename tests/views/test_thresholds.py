"""A threshold classifier around a tree: every view makes the wrapper's decisions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import FixedThresholdClassifier as Fixed
from sklearn.model_selection import GridSearchCV
from sklearn.model_selection import TunedThresholdClassifierCV as Tuned
from sklearn.pipeline import make_pipeline
from sql_engines import run_sql

from sklearn_id3 import ID3Classifier, explain, export_rules, export_text, to_json

X = pd.DataFrame({"band": np.tile(list("abcde"), 20)})
# The bands' rates of "bad" are 0.1, 0.25, 0.4, 0.5 and 0.8.
IS_BAD = (np.arange(20)[:, np.newaxis] * 7 % 20 < [2, 5, 8, 10, 16]).ravel()
Y = np.where(IS_BAD, "bad", "good")


def tree():
    return ID3Classifier()


def cautious(model):
    return Fixed(model, threshold=0.25, pos_label="bad")


WRAPPERS = {
    "auto": lambda: Fixed(tree()).fit(X, Y),
    "second class": lambda: Fixed(tree(), threshold=0.7).fit(X, Y),
    "first class": lambda: cautious(tree()).fit(X, Y),
    "smoothed": lambda: cautious(ID3Classifier(smoothing=20)).fit(X, Y),
    "flags": lambda: Fixed(tree(), threshold=0.9, pos_label=False).fit(X, IS_BAD),
    "prefitted": lambda: cautious(tree().fit(X, Y)),
    "frozen": lambda: cautious(FrozenEstimator(tree().fit(X, Y))).fit(X, Y),
    "around a pipeline": lambda: cautious(make_pipeline(tree())).fit(X, Y),
    "in a pipeline": lambda: make_pipeline(cautious(tree())).fit(X, Y),
    "in a search": lambda: GridSearchCV(Fixed(tree()), {"threshold": [0.8]}).fit(X, Y),
    "twice": lambda: cautious(Fixed(tree(), threshold=0.1)).fit(X, Y),
    "tuned": lambda: Tuned(tree(), cv=2).fit(X, Y),
    "tuned for a label": lambda: Tuned(
        tree(), cv=2, scoring=make_scorer(f1_score, pos_label="bad")
    ).fit(X, Y),
    # The metric's own default makes 1, the first class here, the positive one.
    "tuned by f1": lambda: Tuned(tree(), cv=2, scoring="f1").fit(X, 2 - IS_BAD),
    "tuned after": lambda: Tuned(tree().fit(X, Y), cv="prefit", refit=False).fit(X, Y),
}


@pytest.mark.parametrize("name", WRAPPERS)
def test_views_decide_as_the_wrapper_does(name):
    model = WRAPPERS[name]()
    expected = model.predict(X)
    why = explain(model, X)
    assert_array_equal(why["prediction"], expected)
    assert_array_equal(run_sql("duckdb", model, X), expected)
    assert_array_equal(export_rules(model)["prediction"], expected[:5])
    printed = [line.split()[3] for line in export_text(model).splitlines()]
    assert printed == list(map(str, expected[:5]))
    own = np.searchsorted(np.unique(expected), expected)
    assert_array_equal(why["probability"], model.predict_proba(X)[range(100), own])


def test_a_probability_comes_with_the_wrappers_decision():
    text = export_text(WRAPPERS["first class"](), probability_of="bad")
    assert text.splitlines()[:2] == [
        "band = a: P(bad) = 10% (2 of 20 rows), predicts good",
        "band = b: P(bad) = 25% (5 of 20 rows), predicts bad",
    ]


def test_the_wrapper_and_its_tree_are_left_as_they_were():
    model = WRAPPERS["tuned for a label"]()
    before = model.predict(X), model.estimator_.predict(X)
    export_text(model)
    assert_array_equal((model.predict(X), model.estimator_.predict(X)), before)


def test_refusals():
    for unfitted in Fixed(tree()), Tuned(tree().fit(X, Y)):
        with pytest.raises(NotFittedError):
            export_text(unfitted)
    with pytest.raises(ValueError, match="to_json.*threshold"):
        to_json(WRAPPERS["auto"]())
    with pytest.raises(ValueError, match="two classes"):
        export_text(Fixed(tree().fit(X, X["band"])))
