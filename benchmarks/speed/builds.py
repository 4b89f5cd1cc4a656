"""Sections of the speed benchmark that time each side in a process of its own."""

import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from subprocess import PIPE, Popen
from typing import Any

import numpy as np

import sklearn_id3
from benchmarks.report import Row, against, duration, figure, table
from benchmarks.speed.bench import Bench

Ask = Callable[..., Any]  # calls a method of `worker.Worker`

THIS_BUILD = Path(sklearn_id3.__file__).parents[1]
ID3, PRUNED = "sklearn_id3:ID3Classifier", "sklearn_id3:PrunedID3Classifier"


@table(
    "Beside another build",
    ["Task", "This build", "The other", "Same tree", "Times faster", "Target"],
)
def other_build(bench: Bench) -> Iterator[Row]:
    """Take turns with the build that `--against` names. Targets are for 5971376."""
    assert bench.other_build is not None
    with _start(THIS_BUILD) as ours, _start(bench.other_build) as theirs:
        for label, target, estimator, params, method, data in _tasks(bench):
            for ask in (ours, theirs):
                ask("prepare", estimator, params, method, data)
            rounds = np.array([(ours("time"), theirs("time")) for _ in bench.rounds])
            same = "yes" if ours("digest") == theirs("digest") else "**no**"
            ratio = against(median(rounds[:, 1] / rounds[:, 0]), at_least=target)
            yield [label, *map(duration, np.median(rounds, axis=0)), same, *ratio]


@table(
    "Fitting W2 when reads may not pass earlier writes",
    ["Learner", "Allowed", "Forbidden", "Times slower"],
)
def store_bypass(bench: Bench) -> Iterator[Row]:
    """Some hosts and containers forbid this speculation, and Linux lets us try it."""
    learners = {
        "This build": (THIS_BUILD, ID3, {}),
        "The other build": (bench.other_build, ID3, {}),
        "scikit-learn": (
            THIS_BUILD,
            "sklearn.tree:DecisionTreeClassifier",
            {"criterion": "entropy", "random_state": 0},
        ),
    }
    for label, (build, estimator, params) in learners.items():
        if build is None or sys.platform != "linux":
            continue
        with _start(build) as ask:
            ask("prepare", estimator, params, "fit", bench.table("W2"))
            times = []
            for _ in bench.rounds if estimator == ID3 else range(1):
                for is_forbidden in (False, True):
                    if not ask("forbid_store_bypass", is_forbidden):
                        return
                    times.append(ask("time"))
            allowed, forbidden = median(times[::2]), median(times[1::2])
            ratio = figure(forbidden / allowed)
            yield [label, duration(allowed), duration(forbidden), ratio]


def _tasks(bench: Bench) -> Iterator[tuple[Any, ...]]:
    for name, target in {"W1": 1.25, "W2": 1.7, "W3": 1.6, "W4": 1.25}.items():
        yield f"Fit {name}", target, ID3, {}, "fit", bench.table(name)
    for name in ("W1str", "wide"):
        yield f"Fit {name}", 1, ID3, {}, "fit", bench.table(name)
    for name, target in {"W1": 1, "W2": 2}.items():
        X, y = bench.table(name)
        weights = np.random.default_rng(0).uniform(0.5, 1.5, len(y))
        yield f"Fit {name}, fractional weights", target, ID3, {}, "fit", (X, y, weights)
        data = X, y.astype(float)
        yield f"Fit {name}, regression", 1, "sklearn_id3:ID3Regressor", {}, "fit", data
    for criterion in ("gain_ratio", "gini"):
        params = {"criterion": criterion}
        yield f"Fit W3, {criterion}", 1, ID3, params, "fit", bench.table("W3")
    for name, target in {"W1": 2.5, "W2": 1, "W3": 1}.items():
        yield f"Fit {name}, pruned", target, PRUNED, {}, "fit", bench.table(name)
    for name, target in {"W1": 1, "W2": 1.5}.items():
        yield f"Predict {name}", target, ID3, {}, "predict", bench.table(name)


@contextmanager
def _start(build: Path) -> Iterator[Ask]:
    """Start a worker, given a folder that holds a built package, or an interpreter."""
    python, path = (sys.executable, build) if build.is_dir() else (build, "")
    command = [str(python), "-P", str(Path(__file__).with_name("worker.py"))]
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    env = os.environ | threads | {"PYTHONPATH": str(path)}
    with Popen(command, stdin=PIPE, stdout=PIPE, env=env) as process:

        def ask(*request: Any) -> Any:
            assert process.stdin is not None
            assert process.stdout is not None
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)

        yield ask
