"""Time `contributions` against `predict`.

``python -m benchmarks.deploy.contributions``
"""

import tracemalloc
from collections.abc import Iterator
from statistics import median
from time import process_time
from timeit import timeit

from benchmarks.report import Row, against, duration, figure, print_environment, table
from benchmarks.speed.workloads import Workload
from sklearn_id3 import ID3Classifier, contributions

N_ROWS = 100_000
N_LEAVES = 100
TABLES = {
    "Categories": Workload(N_ROWS, n_categorical=20, n_numeric=0),
    "Numbers": Workload(N_ROWS, n_categorical=0, n_numeric=20),
    "Half of each": Workload(N_ROWS, n_categorical=10, n_numeric=10),
}


@table(
    f"{N_ROWS:,} rows of 20 columns",
    [
        "Columns",
        "Leaves",
        "Depth",
        "CPU time",
        "In predicts",
        "Target",
        "Peak / output",
    ],
)
def costs() -> Iterator[Row]:
    for name, workload in TABLES.items():
        X, y = workload.build()
        model = ID3Classifier(categorical_split="grouped", max_leaf_nodes=N_LEAVES)
        model.fit(X[:20_000], y[:20_000])
        seconds, ratio, memory = _measure(model, X)
        size = [str(model.get_n_leaves()), str(model.get_depth())]
        yield [
            name,
            *size,
            duration(seconds),
            *against(ratio, at_most=200),
            figure(memory),
        ]


def _measure(model: ID3Classifier, X: object) -> tuple[float, float, float]:
    rounds = [
        (
            timeit(lambda: contributions(model, X, of=0), timer=process_time, number=1),
            timeit(lambda: model.predict(X), timer=process_time, number=20) / 20,
        )
        for _ in range(5)
    ]
    explaining, predicting = map(median, zip(*rounds, strict=True))
    tracemalloc.start()
    output = contributions(model, X, of=0).to_numpy().nbytes
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return explaining, explaining / predicting, peak / output


if __name__ == "__main__":
    print_environment(["numpy", "pandas"])
    costs()
