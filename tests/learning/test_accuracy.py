"""`PrunedID3Classifier` on real data, by the method of `benchmarks/accuracy/uci.py`."""

from statistics import geometric_mean

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from benchmarks.accuracy.folds import load_task, score
from benchmarks.accuracy.learners import run_estimator
from sklearn_id3 import DataWarning, PrunedID3Classifier

FOLDS = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)


def accuracy(X, y):
    return cross_val_score(PrunedID3Classifier(), X, y, cv=FOLDS).mean()


def test_means_over_the_twenty_sets(data_folder):
    tasks = list(map(load_task, (data_folder / "classification").glob("*.arff")))
    scores = pd.DataFrame(
        score(t, run_estimator(PrunedID3Classifier(), t)) for t in tasks
    )
    assert len(scores) == 20
    assert scores["accuracy"].mean() >= 0.863
    assert scores["brier"].mean() <= 0.213
    assert geometric_mean(scores["leaves"]) <= 19


def test_an_id_column_costs_under_a_point(load):
    with pytest.warns(DataWarning, match="'Instance_name' looks like an ID"):
        with_ids = accuracy(*load("splice", keep_ids=True))
    assert with_ids > accuracy(*load("splice")) - 0.01


@pytest.mark.parametrize("name", ["vote", "credit.g"])
def test_twenty_random_columns_cost_under_a_point(load, name):
    X, y = load(name)
    noisy = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        numbers = {f"number {j}": rng.normal(size=len(X)) for j in range(10)}
        letters = {f"letter {j}": rng.choice(list("abcd"), len(X)) for j in range(10)}
        noisy.append(accuracy(X.assign(**numbers, **letters), y))
    assert min(noisy) > accuracy(X, y) - 0.01
