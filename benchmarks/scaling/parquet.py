"""Time, memory, accuracy and traffic of `fit_table` on Parquet files."""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from time import process_time
from typing import Any
from unittest.mock import patch

import pandas as pd

from benchmarks.report import Row, against, duration, figure, table
from benchmarks.speed.measure import STATUS
from benchmarks.speed.workloads import WORKLOADS
from sklearn_id3 import ID3Classifier, fit_table
from sklearn_id3._tables.progress import Progress
from sklearn_id3._tables.sources.stream import Stream

TREE = ID3Classifier(max_depth=6)
MEMORY_MB, OVERHEAD_MB = 256, 400


def write(name: str, n_rows: float, folder: Path, n_files: int = 1) -> Path:
    """Write a workload, with its labels in "y", as files of equal length."""
    X, y = replace(WORKLOADS[name], n_rows=int(n_rows)).build()
    X["y"], length = y, len(y) // n_files
    folder.mkdir()
    for i in range(n_files):
        X[i * length : (i + 1) * length].to_parquet(
            folder / f"{i}.parquet", index=False
        )
    return folder


@table(
    f'Parquet, memory="{MEMORY_MB}MB"',
    [
        "Table",
        "Rows",
        "Passes",
        "CPU",
        "CPU of `fit`",
        "Ratio",
        "Target",
        "Peak MB",
        "Target",
    ],
)
def reach(folder: Path, scale: float) -> Iterator[Row]:
    n_rows = int(10_000_000 * scale)
    for name in ("W1", "W2"):
        both = _in_a_new_process(write, name, 2 * n_rows, folder / name, 2)
        in_memory = _in_a_new_process(_fit_in_memory, both / "0.parquet")
        for n_files, source in enumerate([both / "0.parquet", both], start=1):
            seconds, peak, n_passes = _in_a_new_process(_fit_table, source)
            ratio = [duration(in_memory), *against(seconds / in_memory, at_most=3)]
            yield [
                *(name, f"{n_files * n_rows:,}", str(n_passes), duration(seconds)),
                *(ratio if n_files == 1 else [""] * 3),
                *against(peak, at_most=MEMORY_MB + OVERHEAD_MB),
            ]


@table(
    "Test accuracy on W2, in percent", ["`fit`", "`fit_table`", "Difference", "Target"]
)
def accuracy(folder: Path, scale: float) -> Iterator[Row]:
    files = write("W2", 2 * WORKLOADS["W2"].n_rows * scale, folder / "W2", 2)
    train, test = (pd.read_parquet(files / f"{i}.parquet") for i in range(2))
    binned, y = fit_table(TREE, files / "0.parquet", "y"), test.pop("y")
    exact = TREE.fit(train.drop(columns="y"), train["y"])
    scores = [100 * model.score(test, y) for model in (exact, binned)]
    difference = abs(scores[0] - scores[1])
    yield [*(f"{score:.3f}" for score in scores), *against(difference, at_most=0.1)]


@table("What one task sends back, counting W2", ["Pass", "MB"])
def traffic(folder: Path, scale: float) -> Iterator[Row]:
    source, fold, sizes = write("W2", 1e6 * scale, folder / "W2"), Stream.fold, []

    def measured(*arguments: Any) -> Any:
        result = fold(*arguments)
        sizes.append(len(pickle.dumps(result, protocol=5)) / 1e6)
        return result

    # With no room to grow in, every node is counted, as when there are many rows.
    with (
        patch.object(Stream, "fold", measured),
        patch("sklearn_id3._tables.budget.Budget.for_growth", 0),
    ):
        fit_table(TREE, source, "y")
    for i, size in enumerate(sizes):
        yield [f"Level {i}" if i else "Survey", figure(size)]


def _fit_in_memory(path: Path) -> float:
    X = pd.read_parquet(path)
    y = X.pop("y")
    start = process_time()
    TREE.fit(X, y)
    return process_time() - start


def _fit_table(source: Path) -> tuple[float, float, int]:
    """Return the CPU of all threads, the whole process's peak MB, and the passes."""
    run, passes = Progress.run, []

    def counted(*arguments: Any) -> Any:
        passes.append(None)
        return run(*arguments)

    start = process_time()
    with patch.object(Progress, "run", counted):
        fit_table(TREE, source, "y", memory=f"{MEMORY_MB}MB", progress=False)
    seconds = process_time() - start
    peak = STATUS.read_text().partition("VmHWM:")[2].split()[0]
    return seconds, int(peak) * 1024 / 1e6, len(passes)


def _in_a_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
