"""Sections of the speed benchmark that compare with other libraries."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from benchmarks.report import Row, against, duration, table
from benchmarks.speed.bench import Bench, fit_id3, fit_pruned
from benchmarks.speed.peers import BOOSTERS, YDF, Fit, fit_sklearn, installed

COLUMNS = ["Task", "sklearn_id3", "scikit-learn", "Times faster", "Target"]


@table("Fitting ID3Classifier", COLUMNS)
def fit(bench: Bench) -> Iterator[Row]:
    """Fit the textbook tree."""
    yield _fit_row(bench, "W1", target=55)
    yield _fit_row(bench, "W1str", target=22, max_depth=6)
    yield _fit_row(bench, "W2", target=35)
    yield _fit_row(bench, "W3", target=45)
    yield _fit_row(bench, "W4", target=6)


@table("Predicting with ID3Classifier", COLUMNS)
def predict(bench: Bench) -> Iterator[Row]:
    """Predict whole tables, and frames of one row."""
    yield _predict_row(bench, "W1", target=40)
    yield _predict_row(bench, "W2", target=1.3)
    yield _first_predict_row(bench, "W1", target=40)
    yield _first_predict_row(bench, "W2", target=1.3)
    yield _predict_row(bench, "W1", target=20, n_rows=1)
    yield _predict_row(bench, "W2", target=3, n_rows=1)


@table("Fitting PrunedID3Classifier", COLUMNS)
def pruned(bench: Bench) -> Iterator[Row]:
    """Fit the pruned tree."""
    for name in ("W1", "W2", "W3"):
        yield _fit_row(bench, name, target=15, ours=fit_pruned)


@table("The wide table", COLUMNS)
def wide(bench: Bench) -> Iterator[Row]:
    """Fit and predict 5,000 columns, of which a tree uses few."""
    yield _fit_row(bench, "wide")
    yield _predict_row(bench, "wide")
    yield _predict_row(bench, "wide", n_rows=1)


@table(
    "Depth 6: ID3Classifier and one boosted tree",
    ["Workload", "sklearn_id3", *BOOSTERS, "Times faster than the faster", "Target"],
)
def boosters(bench: Bench) -> Iterator[Row]:
    """Fit beside LightGBM and XGBoost."""
    peers = installed(BOOSTERS)
    for name in ("W1", "W2", "W3") if peers else ():
        ours = bench.fit(fit_id3, name, max_depth=6).seconds
        theirs = {p: bench.fit(peers[p], name, max_depth=6).seconds for p in peers}
        times = [duration(theirs[p]) if p in theirs else "" for p in BOOSTERS]
        ratio = min(theirs.values()) / ours
        yield [name, duration(ours), *times, *against(ratio, at_least=3)]


@table(
    "ID3Classifier and YDF's CART",
    ["Task", "sklearn_id3", "YDF", "Times faster", "Target"],
)
def ydf(bench: Bench) -> Iterator[Row]:
    """Fit beside YDF, which also splits categories without an encoder."""
    for peer in installed(YDF).values():
        for name in ("W1", "W2", "W3"):
            yield _fit_row(bench, name, theirs=peer, max_depth=6)
        for name in ("W1", "W2", "W3", "W4"):
            yield _fit_row(bench, name, theirs=peer)


def _fit_row(
    bench: Bench,
    name: str,
    target: float | None = None,
    ours: Fit = fit_id3,
    theirs: Fit = fit_sklearn,
    **params: Any,
) -> Row:
    task = f"Fit {name}" + (f", depth {params['max_depth']}" if params else "")
    seconds = [bench.fit(side, name, **params).seconds for side in (ours, theirs)]
    return _row(task, *seconds, target=target)


def _predict_row(
    bench: Bench, name: str, target: float | None = None, n_rows: int | None = None
) -> Row:
    task = f"Predict {name}" + (f", {n_rows} row" if n_rows else "")
    sides = (fit_id3, fit_sklearn)
    seconds = [bench.predict(side, name, n_rows).seconds for side in sides]
    return _row(task, *seconds, target=target)


def _first_predict_row(bench: Bench, name: str, target: float) -> Row:
    X, _ = bench.table(name)
    model = bench.fit(fit_id3, name).result

    def predict_afresh() -> Any:
        model.tree_ = replace(model.tree_)  # without the tables that predict builds
        return model.predict(X)

    seconds = (
        bench.time(predict_afresh).seconds,
        bench.predict(fit_sklearn, name).seconds,
    )
    return _row(f"Predict {name}, first call", *seconds, target=target)


def _row(task: str, ours: float, theirs: float, target: float | None) -> Row:
    verdict = against(theirs / ours, at_least=target)
    return [task, duration(ours), duration(theirs), *verdict]
