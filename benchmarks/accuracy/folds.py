"""The cross-validation that every learner goes through, and its scores."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold

from benchmarks.accuracy.arff_data import load_arff


@dataclass(frozen=True)
class Task:
    """A data set and its folds; `y` numbers the sorted `classes` from 0."""

    path: Path
    X: pd.DataFrame
    y: np.ndarray
    classes: list[str]
    folds: list[tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Outcome:
    """What one fitted tree says of the test rows of its fold."""

    predicted: np.ndarray
    probabilities: np.ndarray
    n_leaves: int


def load_task(path: Path) -> Task:
    """Read an ARFF file and cut it into 3 times 10 stratified folds."""
    X, labels = load_arff(path)
    y, classes = pd.factorize(labels, sort=True)
    splitter = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)
    with warnings.catch_warnings():
        # Several standard sets have a class with fewer rows than there are folds.
        warnings.filterwarnings("ignore", "The least populated class")
        folds = list(splitter.split(X, y))
    return Task(path, X, y, list(classes), folds)


def score(task: Task, outcomes: Iterable[Outcome]) -> dict[str, float]:
    """Average accuracy, Brier score (summed over classes) and leaves over the folds."""
    one_hot = np.eye(len(task.classes))
    scores = []
    for (_, test), outcome in zip(task.folds, outcomes, strict=True):
        truth = task.y[test]
        squared_errors = (outcome.probabilities - one_hot[truth]) ** 2
        scores.append(
            {
                "accuracy": np.mean(outcome.predicted == truth),
                "brier": squared_errors.sum(axis=1).mean(),
                "leaves": outcome.n_leaves,
            }
        )
    return pd.DataFrame(scores).mean().to_dict()
