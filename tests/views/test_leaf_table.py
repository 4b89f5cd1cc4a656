"""`leaf_table` against pandas' group sums and SciPy's intervals."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tables import mixed_table

from sklearn_id3 import ID3Classifier, ID3Regressor, export_rules, leaf_table

pytestmark = pytest.mark.filterwarnings("ignore:.*to be expected")


def wilson(events, rows):
    return tuple(stats.binomtest(events, rows).proportion_ci(method="wilson"))


@pytest.fixture
def model():
    return ID3Classifier(max_depth=3, smoothing=5).fit(*mixed_table(0, 200, 2))


def test_new_rows(model):
    X, y = mixed_table(1, 80, 2)
    X = X[model.feature_names_in_].copy()
    X.loc[::3, "colour"] = "new"
    table, ends = leaf_table(model, X, y), model.apply(X)
    assert " ".join(table) == (
        "node rule rows share events rate low high predicted lift captured"
    )
    rules = export_rules(model).set_index("node")["rule"]
    assert sorted(table["node"]) == sorted({*rules.index, *ends})
    assert table["predicted"].is_monotonic_decreasing
    assert table["rows"].sum() == 80
    assert_allclose(table["captured"], table["events"].cumsum() / y.sum())

    reached = table[table["rows"] > 0]
    for row in reached.itertuples():
        own = y[ends == row.node]
        assert (row.rows, row.events) == (len(own), own.sum())
        assert_allclose([row.share, row.rate], [len(own) / 80, own.mean()])
        assert_allclose(row.lift, own.mean() / y.mean())
        assert_allclose([row.low, row.high], wilson(own.sum(), len(own)))
        assert (model.predict_proba(X)[ends == row.node, 1] == row.predicted).all()
        assert row.rule == rules.get(row.node) or "no branch fits" in row.rule
    assert not set(reached["node"]) <= set(rules.index)
    empty = table[table["rows"] == 0]
    assert len(empty)
    assert empty[["rate", "low", "high", "lift"]].isna().all(axis=None)


def test_rows_that_stop_at_a_split_say_so(weather):
    X, y = weather
    rows = X.head(2).assign(outlook=["foggy", "sunny"], humidity="damp")
    table = leaf_table(ID3Classifier().fit(X, y), rows, ["no", "no"])
    assert table.loc[table["rows"] > 0, "rule"].tolist() == [
        "no branch fits outlook",
        "outlook = sunny and no branch fits humidity",
    ]
    assert table["captured"].isna().all()


@pytest.mark.parametrize("estimator", [ID3Classifier, ID3Regressor])
def test_whole_weights_are_repeated_rows(estimator):
    X, y = mixed_table(0, 100, 2)
    model, counts = estimator(max_depth=2).fit(X, y), np.arange(100) % 4
    pd.testing.assert_frame_equal(
        leaf_table(model, X, y, sample_weight=counts),
        leaf_table(model, X.loc[X.index.repeat(counts)], y.repeat(counts)),
    )


@pytest.mark.parametrize("scale", [1e-3, 0.5, 1000.5])
def test_other_weights_are_no_evidence(scale):
    X, y = [["a"]] * 12, [1] * 4 + [0] * 8
    weights = scale * np.array([3] * 4 + [1] * 4 + [0] * 4)
    table = leaf_table(ID3Classifier().fit(X, y), X, y, sample_weight=weights)
    (row,) = table.itertuples()
    assert (row.rows, row.events) == (8, 4)
    assert_allclose([row.weight, row.rate], [16 * scale, 0.75])
    # Wilson's ends are z standard errors from the rate, with 16² / 40 rows by Kish.
    for end in row.low, row.high:
        error = np.sqrt(end * (1 - end) / 6.4)
        assert_allclose(abs(end - 0.75) / error, stats.norm.ppf(0.975))


def test_importance_weights_count_each_row_once():
    X, y = [["a"]] * 10, [1] * 3 + [0] * 7
    model = ID3Classifier(sample_weight_kind="importance").fit(X, y)
    (row,) = leaf_table(model, X, y, sample_weight=100).itertuples()
    assert (row.rows, row.events, row.weight) == (10, 3, 1000)
    assert_allclose([row.low, row.high], wilson(3, 10))


def test_class_weights_change_the_prediction_and_not_the_rate():
    X, y = [["a"]] * 100, ["bad"] * 10 + ["good"] * 90
    model = ID3Classifier(class_weight="balanced").fit(X, y)
    table = leaf_table(model, X, y, positive="bad")
    assert_allclose(table[["rows", "rate", "predicted"]], [[100, 0.1, 0.5]])


def test_regression_through_a_pipeline():
    X, y = [[0], [0], [0], [1], [2], [2]], np.array([1, 2, 6, 20, 9, 9]) + 1e9
    model = make_pipeline(StandardScaler(), ID3Regressor()).fit(X, y)
    table = leaf_table(model, X, y)
    assert " ".join(table) == "node rule rows share mean low high predicted"
    assert_array_equal(table[["mean", "predicted"]].T - 1e9, [[20, 9, 3]] * 2)
    interval = tuple(stats.ttest_1samp([1, 2, 6], 0).confidence_interval())
    expected = [(np.nan, np.nan), (9, 9), interval]
    assert_allclose(table[["low", "high"]] - 1e9, expected, atol=1e-6)


def test_one_class_against_many():
    X, y = mixed_table(0)
    model = ID3Classifier(max_depth=1).fit(X, y)
    assert leaf_table(model, X, y, positive=0)["events"].sum() == (y == 0).sum()
    with pytest.raises(ValueError, match="positive must be one of the classes, 0, 1"):
        leaf_table(model, X, y)


def test_bad_arguments(weather):
    X, y = weather
    model = ID3Classifier().fit(X, y)
    with pytest.raises(ValueError, match="lacks: 'no.', 'yes.'.*are 'no', 'yes'"):
        leaf_table(model, X, [f"{label}." for label in y])
    with pytest.raises(ValueError, match="positive.*got 'maybe'"):
        leaf_table(model, X, y, positive="maybe")
    with pytest.raises(ValueError, match="inconsistent numbers"):
        leaf_table(model, X, y[:3])
    with pytest.raises(ValueError, match="positive needs a classifier"):
        leaf_table(ID3Regressor().fit(X, range(14)), X, range(14), positive=1)


def test_labels_are_matched_as_in_score():
    X, is_bad = [[0], [0], [0], [1], [1]], np.array([True, True, False, False, False])
    for trained, given in (is_bad * 1, is_bad), (is_bad, is_bad * 1.0):
        model = ID3Classifier().fit(X, trained)
        assert model.score(X, given) == 0.8
        assert leaf_table(model, X, given)["events"].tolist() == [2, 0]
    with pytest.raises(ValueError, match="model lacks: 2.*as it was for training"):
        leaf_table(model, X, [0, 1, 2, 0, 0])
