"""Columns with more values than `max_bins`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from table_cases import assert_same_model, fit_in_memory, write_parts

from sklearn_id3 import ID3Classifier, OneRClassifier, export_text, fit_table

N_ROWS = 12_000
SHAPES = {
    "normal": lambda rng: rng.normal(size=N_ROWS),
    "skewed": lambda rng: np.exp(20 * rng.normal(size=N_ROWS)),
    "clustered": lambda rng: np.where(
        np.arange(N_ROWS) % 2, 1e9 + rng.random(N_ROWS), rng.normal(size=N_ROWS)
    ),
}


def thresholds(model, j=0):
    cuts = model.tree_.cuts
    return np.unique(cuts.items[model.tree_.feature[cuts.owners] == j])


def all_edges(x, folder, max_bins, n_parts=3, seed=0):
    """Only a cut at every edge can tell noise apart as far as bins allow."""
    table = pd.DataFrame({"x": x, "y": np.arange(len(x)) // 2 % 2})
    source = write_parts(table, folder, n_parts, seed)
    return thresholds(fit_table(ID3Classifier(), source, "y", max_bins=max_bins))


@pytest.mark.parametrize("shape", SHAPES)
def test_bins_are_quantiles_however_the_rows_lie(shape, tmp_path):
    x = SHAPES[shape](np.random.default_rng(0))
    edges = all_edges(x, tmp_path / "a", 32)
    rows = np.bincount(edges["threshold"].searchsorted(x))
    assert len(rows) == 32
    assert np.abs(rows / (N_ROWS / 32) - 1).max() < 0.1
    assert_array_equal(edges, all_edges(x, tmp_path / "b", 32, n_parts=9, seed=1))

    x = np.sort(x)
    above = x.searchsorted(edges["threshold"], "right")
    assert_array_equal(edges["below"], x[above - 1])
    assert_array_equal(edges["above"], x[above])
    assert_array_equal(edges["threshold"], (x[above - 1] + x[above]) / 2)


def test_a_common_value_has_a_bin_to_itself(tmp_path):
    rng = np.random.default_rng(0)
    x = np.where(rng.random(N_ROWS) < 0.5, 1.25, 1 + rng.random(N_ROWS))
    edges = all_edges(x, tmp_path, 32)
    assert 1.25 in edges["below"]
    assert 1.25 in edges["above"]
    assert 28 <= len(edges) < 32


@pytest.fixture(scope="module")
def noisy():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(N_ROWS, 2)), columns=["a", "b"])
    table["y"] = table["a"] * (1 + table["b"]) + rng.normal(size=N_ROWS) / 3 > 0.1
    table.loc[::9, "b"] = np.nan
    return table


@pytest.mark.parametrize(
    "estimator", [ID3Classifier(max_depth=5), OneRClassifier()], ids=["tree", "rule"]
)
def test_the_tree_is_that_of_the_binned_table(estimator, noisy, tmp_path):
    binned = noisy.copy()
    for name in "ab":
        edges = all_edges(noisy[name].dropna().to_numpy(), tmp_path / name, 8)
        bins = edges["threshold"].searchsorted(noisy[name])
        binned[name] = np.where(noisy[name].isna(), np.nan, bins)
    wanted = fit_in_memory(estimator, binned)

    source = write_parts(noisy, tmp_path / "all")
    counted, gathered = (
        fit_table(estimator, source, "y", max_bins=8, memory=m) for m in (1, "1GB")
    )
    assert_same_model(counted, gathered)
    assert counted.get_n_leaves() > 1
    assert_array_equal(counted.tree_.n_samples, wanted.tree_.n_samples)
    assert_array_equal(
        counted.apply(noisy[["a", "b"]]), wanted.apply(binned[["a", "b"]])
    )


@pytest.mark.parametrize("memory", [1, "1GB"])
def test_a_forced_threshold_is_an_edge(memory, noisy, tmp_path):
    # Between two values so close that the first summary cannot tell them apart.
    x = np.sort(noisy["a"])
    closest = np.argmin(np.diff(x) / np.abs(x[1:]))
    at = float(x[closest])
    estimator = ID3Classifier(max_depth=3, forced_splits=[("a", at)])
    model = fit_table(
        estimator, write_parts(noisy, tmp_path), "y", max_bins=4, memory=memory
    )
    assert model.tree_.n_samples[1] == closest + 1
    assert repr(at) in export_text(model)


def test_as_many_values_as_bins_are_not_binned(tmp_path):
    x = np.arange(600) % 50 * np.pi
    table = pd.DataFrame({"x": x, "y": np.arange(600) % 2})
    source = write_parts(table, tmp_path)
    model = fit_table(ID3Classifier(), source, "y", max_bins=50)
    assert_same_model(model, fit_in_memory(ID3Classifier(), table))
    assert fit_table(ID3Classifier(), source, "y", max_bins=49).get_n_leaves() == 49
