"""Contributions are the Shapley values that enumerating every coalition gives."""

import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from coalitions import assert_shapley
from export_cases import new_rows
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from tables import SPLITS, mixed_table

from sklearn_id3 import (
    ID3Classifier,
    ID3Regressor,
    OneRClassifier,
    PrunedID3Classifier,
    ZeroRClassifier,
    contributions,
)

# The new rows are odd on purpose.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn_id3.DataWarning")


def totals(shares):
    return shares.attrs["base"] + shares.sum(axis=1).to_numpy()


def test_a_stump_by_hand(weather):
    X, y = weather
    days = X.head(4).assign(outlook=["sunny", "overcast", "rainy", "foggy"])
    shares = contributions(OneRClassifier().fit(X, y), days)
    assert shares.attrs["base"] == pytest.approx(9 / 14)
    rates = np.array([2 / 5, 1, 3 / 5, 9 / 14])
    np.testing.assert_allclose(shares.pop("outlook"), rates - 9 / 14, atol=1e-15)
    assert (shares == 0).all(axis=None)


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize(("seed", "gaps"), [(0, 0.0), (1, 0.2)])
def test_against_every_coalition(split, seed, gaps):
    X, y = mixed_table(seed, 90, gaps=gaps, times=True)
    new = new_rows(seed, X)[60:]
    weights = np.random.default_rng(seed).exponential(size=90)
    full = ID3Classifier(categorical_split=split).fit(X, y, weights)
    assert (full.tree_.feature[full.apply(new)] >= 0).any()
    assert_shapley(full, new, of=0)
    smooth = ID3Classifier(categorical_split=split, smoothing=4, max_depth=5)
    assert_shapley(smooth.fit(X, y), new, of=2)
    assert_shapley(PrunedID3Classifier(categorical_split=split).fit(X, y), new, of=1)
    assert_shapley(ID3Regressor(categorical_split=split).fit(X, y + weights), new)


@pytest.mark.parametrize("column", ["colour", "size", "day"])
def test_baselines(column):
    X, y = mixed_table(3, 150, times=True)
    new = new_rows(3, X)[[column]]
    for model in OneRClassifier(min_bucket_size=2), ZeroRClassifier():
        assert_shapley(model.fit(X[[column]], y), new, of=1)


def test_against_tree_shap_on_the_same_binary_tree():
    shap = pytest.importorskip("shap")
    rng = np.random.default_rng(0)
    X = rng.integers(0, 20, (3000, 14)).astype(float)
    y = np.sin(X).sum(axis=1) + X[:, 0] * X[:, 1] / 50
    size = {"max_depth": 6, "min_samples_leaf": 30}
    ours, peer = ID3Regressor(**size).fit(X, y), DecisionTreeRegressor(**size).fit(X, y)
    np.testing.assert_allclose(ours.predict(X), peer.predict(X))
    expected = shap.TreeExplainer(peer).shap_values(X[:200])
    np.testing.assert_allclose(contributions(ours, X[:200]), expected, atol=1e-12)


def test_a_chain_thousands_deep():
    X = np.arange(3000.0)[:, np.newaxis]
    model = ID3Classifier().fit(X, np.arange(3000) % 2)
    assert model.get_depth() == 2999
    shares = contributions(model, X[::7])
    np.testing.assert_allclose(shares[0], X[::7, 0] % 2 - 0.5, rtol=0, atol=1e-12)


def test_hundreds_of_columns_on_one_path():
    X, y = np.eye(401)[:, :400], np.arange(401) == 400
    model = ID3Classifier().fit(X, y)
    assert model.get_depth() == 400
    shares = contributions(model, X)
    np.testing.assert_allclose(totals(shares), y, rtol=0, atol=1e-12)


def test_memory_follows_the_output_and_rows_are_independent():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60_000, 4))
    model = ID3Regressor(max_depth=9).fit(X[:5000], X[:5000].sum(axis=1))
    tracemalloc.start()
    shares = contributions(model, X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15e6 < model.tree_.node_count * len(X) / 3
    np.testing.assert_allclose(totals(shares), model.predict(X), rtol=0, atol=1e-12)
    np.testing.assert_array_equal(contributions(model, X[-3:]), shares[-3:])


def test_the_frame_is_shaped_like_x(weather):
    X, y = weather
    X = X.set_axis(list("abcdefghijklmn"))
    model = ID3Classifier().fit(X, y)
    shares = contributions(model, X)
    assert shares.index.equals(X.index)
    assert shares.columns.equals(X.columns)
    np.testing.assert_allclose(shares, -contributions(model, X, of="no"), atol=1e-15)
    np.testing.assert_allclose(totals(shares), y == "yes", atol=1e-15)


def test_a_pipeline_credits_the_columns_that_the_tree_is_given():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)), columns=["a", "b"])
    model = make_pipeline(StandardScaler(), ID3Regressor()).fit(X, X["a"] * X["b"])
    shares = contributions(model, X)
    assert shares.columns.tolist() == ["a", "b"]
    np.testing.assert_allclose(totals(shares), model.predict(X), atol=1e-12)


def test_which_class():
    X, y = mixed_table(0)
    for of in None, 3, "1":
        with pytest.raises(ValueError, match="of must be one of the classes, 0, 1, 2"):
            contributions(ID3Classifier().fit(X, y), X, of=of)
    with pytest.raises(ValueError, match="of needs a classifier"):
        contributions(ID3Regressor().fit(X, y), X, of=1)


def test_shap_draws_the_explanation():
    shap = pytest.importorskip("shap")
    plt = pytest.importorskip("matplotlib.pyplot")
    plt.switch_backend("Agg")
    X, y = mixed_table(0, 200, n_classes=2, times=True)
    model, new = ID3Classifier(max_depth=4).fit(X, y), new_rows(0, X)
    explanation = contributions(model, new, as_shap=True)
    np.testing.assert_array_equal(explanation.values, contributions(model, new))
    total = explanation.base_values + explanation.values.sum(axis=1)
    np.testing.assert_allclose(total, model.predict_proba(new)[:, 1], atol=1e-12)

    def labels(axis):
        found = {text.get_text() for text in axis(plt.gcf().axes[0])}
        plt.close("all")
        return found

    shap.plots.waterfall(explanation[0], show=False)
    assert f"{X['shape'][0]} = shape" in labels(plt.Axes.get_yticklabels)
    shap.plots.beeswarm(explanation, show=False)
    assert labels(plt.Axes.get_yticklabels) == set(X)
    shap.plots.scatter(explanation[:, "colour"], show=False)
    assert labels(plt.Axes.get_xticklabels) == {*"abcde", "z", "missing"}


def test_dollar_signs_are_no_formula_in_shaps_plots():
    shap = pytest.importorskip("shap")
    plt = pytest.importorskip("matplotlib.pyplot")
    plt.switch_backend("Agg")
    X = pd.DataFrame({"pay": ["$5_$9", "$1"], "fee ($)": ["$2", "a, b"]})
    explanation = contributions(ID3Classifier().fit(X, [0, 1]), X, as_shap=True)
    shown = [[r"\$5_\$9", r"\$2"], ["$1", "a, b"]]
    assert explanation.display_data.tolist() == shown
    shap.plots.waterfall(explanation[0], show=False)
    plt.gcf().canvas.draw()
    plt.close("all")


def test_without_shap(weather, monkeypatch):
    monkeypatch.setitem(sys.modules, "shap", None)
    with pytest.raises(ImportError, match="extra 'shap'"):
        contributions(ID3Classifier().fit(*weather), weather[0], as_shap=True)
