"""Score the cross-validated trees on rare events and on amounts, beside scikit-learn.

FOLDER holds risk/*.csv.gz, with a 0/1 column `event`, and amounts/*.parquet, with the
target last. Every learner gets the same five shuffled folds, on one thread.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.report import print_environment, print_table
from sklearn_id3 import (
    DataWarning,
    ID3ClassifierCV,
    ID3Regressor,
    ID3RegressorCV,
    PrunedID3Classifier,
)

Scores = dict[str, float]


def searched(tree: Any, scoring: str) -> GridSearchCV:
    sizes = {"max_leaf_nodes": [4, 8, 16, 32, 64, 128]}
    return GridSearchCV(tree.set_params(min_samples_leaf=20), sizes, scoring=scoring)


entropy_tree = partial(DecisionTreeClassifier, criterion="entropy", random_state=0)
RISK_LEARNERS: dict[str, Callable[[], Any]] = {
    "ID3ClassifierCV": ID3ClassifierCV,
    "ID3ClassifierCV, 8 leaves": partial(ID3ClassifierCV, max_leaf_nodes=8),
    "ID3ClassifierCV, 16 leaves": partial(ID3ClassifierCV, max_leaf_nodes=16),
    "PrunedID3Classifier": PrunedID3Classifier,
    "scikit-learn, searched": lambda: searched(entropy_tree(), "neg_brier_score"),
    "scikit-learn, 8 leaves": partial(entropy_tree, max_leaf_nodes=8),
    "scikit-learn, 16 leaves": partial(entropy_tree, max_leaf_nodes=16),
}
AMOUNT_LEARNERS: dict[str, Callable[[], Any]] = {
    "ID3RegressorCV": ID3RegressorCV,
    "ID3Regressor": ID3Regressor,
    "scikit-learn, searched": lambda: searched(
        DecisionTreeRegressor(random_state=0), "neg_mean_squared_error"
    ),
}


def fit_folds(
    name: str, learner: Callable[[], Any], X: pd.DataFrame, y: np.ndarray, splitter: Any
) -> Iterator[tuple[Any, pd.DataFrame, np.ndarray, np.ndarray, Scores]]:
    """Yield each fold's model, test table, row positions, and size and time."""
    if name.startswith("scikit-learn"):
        X = pd.get_dummies(X, dtype=np.float32)  # not timed
    for train, test in splitter(5, shuffle=True, random_state=0).split(X, y):
        X_train, start = X.iloc[train], process_time()
        model = learner().fit(X_train, y[train])
        seconds = process_time() - start
        rows = np.bincount(getattr(model, "best_estimator_", model).apply(X_train))
        size = {
            "Leaves": np.count_nonzero(rows),
            "Leaves under 10 rows": np.mean(rows[rows > 0] < 10),
            "Seconds": seconds,
        }
        yield model, X.iloc[test], train, test, size


def score_risk(path: Path, name: str) -> Scores:
    X = pd.read_csv(path)
    y, by_fold = X.pop("event").to_numpy(), []
    folds = fit_folds(name, RISK_LEARNERS[name], X, y, StratifiedKFold)
    for model, X_test, train, test, size in folds:
        risk = model.predict_proba(X_test)[:, 1]
        error, usual = (np.mean((p - y[test]) ** 2) for p in (risk, y[train].mean()))
        scores = {"AUC": roc_auc_score(y[test], risk), "Brier skill": 1 - error / usual}
        by_fold.append(scores | size)
    return pd.DataFrame(by_fold).mean().to_dict()


def score_amounts(path: Path, name: str) -> Scores:
    X = pd.read_parquet(path)
    y = X.pop(X.columns[-1]).to_numpy()
    predicted, sizes = np.empty(len(y)), []
    for model, X_test, _, test, size in fit_folds(
        name, AMOUNT_LEARNERS[name], X, y, KFold
    ):
        predicted[test] = model.predict(X_test)
        sizes.append(size)
    return {"R²": r2_score(y, predicted), **pd.DataFrame(sizes).mean()}


def report(
    title: str,
    paths: list[Path],
    names: list[str],
    score: Callable[[Path, str], Scores],
) -> None:
    """Print the first learner's scores by table, then every learner's means."""
    means = {}
    for name in names:
        table = pd.DataFrame({p.name.split(".")[0]: score(p, name) for p in paths}).T
        if name == names[0]:
            _print(f"{title}: {name}", "Table", table)
        means[name] = table.mean()
        for column in "Leaves", "Seconds":
            means[name][column] = geometric_mean(table[column])
    _print(
        f"{title}: means (geometric for leaves and time)",
        "Learner",
        pd.DataFrame(means).T,
    )


def _print(title: str, first: str, table: pd.DataFrame) -> None:
    print_table(title, [first, *table], table.map("{:.4g}".format).itertuples())


def main() -> None:
    """Run the benchmark from the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="learners whose names hold this")
    args = parser.parse_args()
    warnings.simplefilter("ignore", DataWarning)
    print_environment(["sklearn_id3", "scikit-learn"])
    for title, pattern, learners, score in (
        ("Rare events", "risk/*.csv.gz", RISK_LEARNERS, score_risk),
        ("Amounts", "amounts/*.parquet", AMOUNT_LEARNERS, score_amounts),
    ):
        if not (paths := sorted(args.folder.glob(pattern))):
            parser.error(f"no {pattern} in {args.folder}")
        if names := [name for name in learners if args.only in name]:
            report(title, paths, names, score)


if __name__ == "__main__":
    main()
