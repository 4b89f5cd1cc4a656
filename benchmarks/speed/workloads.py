"""Seeded tables for the speed benchmark: ``X, y = WORKLOADS["W1"].build()``.

A hidden tree of depth 4 sorts the rows into three classes, and a tenth of the labels
are then made wrong, so that an unpruned tree has to grow large.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

N_CLASSES = 3
RULE_DEPTH = 4
NOISE = 0.1

Table = tuple[pd.DataFrame, np.ndarray]


@dataclass(frozen=True)
class Workload:
    """The shape of a table; `dtype` is that of its categorical columns."""

    n_rows: int
    n_categorical: int
    n_numeric: int
    dtype: str = "category"

    def build(self) -> Table:
        """Return the features and the labels, the same on every call."""
        rng = np.random.default_rng([0, 1, 0])
        columns = {f"c{j}": self._categories(j, rng) for j in range(self.n_categorical)}
        columns |= {
            f"x{j}": rng.normal(size=self.n_rows) for j in range(self.n_numeric)
        }
        X = pd.DataFrame(columns)
        y = _hidden_labels(X)
        wrong = rng.random(self.n_rows) < NOISE
        y[wrong] += rng.integers(1, N_CLASSES, wrong.sum())
        dtypes = dict.fromkeys(X.columns[: self.n_categorical], self.dtype)
        return X.astype(dtypes), y % N_CLASSES

    def _categories(self, position: int, rng: np.random.Generator) -> pd.Categorical:
        """Draw a column of 2 to 12 equally likely values."""
        names = [f"v{i:02d}" for i in range(2 + position % 11)]
        codes = rng.integers(len(names), size=self.n_rows, dtype=np.int8)
        return pd.Categorical.from_codes(codes, names)


WORKLOADS = {
    "W1": Workload(1_000_000, n_categorical=20, n_numeric=0),
    "W1str": Workload(1_000_000, n_categorical=20, n_numeric=0, dtype="str"),
    "W2": Workload(200_000, n_categorical=0, n_numeric=20),
    "W3": Workload(200_000, n_categorical=10, n_numeric=10),
    "W4": Workload(1_000, n_categorical=10, n_numeric=10, dtype="str"),
    "wide": Workload(2_000, n_categorical=2_500, n_numeric=2_500),
}


def _hidden_labels(X: pd.DataFrame) -> np.ndarray:
    # A generator of its own keeps the rule the same for any number of rows.
    rng = np.random.default_rng([0, 0])
    # Sibling leaves get different classes, or the split above them would be idle.
    pairs = [rng.permutation(N_CLASSES)[:2] for _ in range(2 ** (RULE_DEPTH - 1))]
    leaves = _random_leaves(X, np.ones(len(X), dtype=bool), [], rng)
    return np.select(list(leaves), list(np.ravel(pairs)))


def _random_leaves(
    X: pd.DataFrame, in_node: np.ndarray, path: list[str], rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield a row mask for each leaf of a random tree, from left to right."""
    if len(path) == RULE_DEPTH:
        yield in_node
        return
    name = str(rng.choice(X.columns.drop(path)))
    goes_left = _random_split(X[name], rng)
    for side in (goes_left, ~goes_left):
        yield from _random_leaves(X, in_node & side, [*path, name], rng)


def _random_split(column: pd.Series, rng: np.random.Generator) -> np.ndarray:
    """Return a mask of about half the rows."""
    if column.dtype != "category":
        return column.to_numpy() <= rng.uniform(-0.5, 0.5)
    n_values = len(column.cat.categories)
    chosen = rng.permutation(n_values) < n_values // 2
    return chosen[column.cat.codes]
