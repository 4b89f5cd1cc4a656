import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chi2_contingency
from tables import CRITERIA, SPLITS, mixed_table

from sklearn_id3 import (
    ID3Classifier,
    ID3Regressor,
    OneRClassifier,
    PrunedID3Classifier,
    ZeroRClassifier,
    split_table,
)


def test_weather_root(weather):
    X, y = weather
    table = split_table(X, y)
    chi_square = chi2_contingency(pd.crosstab(X["outlook"], y)).statistic
    assert table.loc["outlook"].drop(["threshold", "note"]).to_dict() == pytest.approx(
        {
            "mean_info": 0.6935,
            "info_gain": 0.2467,
            "split_info": 1.5774,
            "gain_ratio": 0.1564,
            "gini_gain": 90 / 196 - 10 / 14 * 12 / 25,
            "chi_square": chi_square,
            "error_rate": 4 / 14,
            "n_branches": 3,
            "penalty": 0,
            "score": 0.2467,
            "chosen": True,
        },
        abs=1e-4,
    )
    assert table["threshold"].isna().all()


def test_weather_on_sunny_days(weather):
    table = split_table(*weather, model=ID3Classifier().fit(*weather), node=3)
    assert_allclose(table["info_gain"], [0, 0.571, 0.971, 0.020], atol=5e-4)
    assert table["chosen"].idxmax() == "humidity"
    assert table.loc["outlook", "note"] == "barred: it has one value here"
    assert table.attrs["n_samples"] == 5


@pytest.mark.parametrize(
    "model",
    [
        *(
            ID3Classifier(
                criterion=criterion,
                categorical_split=split,
                min_samples_leaf=0.04,
                class_weight="balanced",
                split_penalty="mdl" if criterion in ("gini", "gain_ratio") else None,
            )
            for criterion, split in zip(CRITERIA, SPLITS * 2, strict=False)
        ),
        ID3Regressor(min_weight_fraction_leaf=0.05),
        PrunedID3Classifier(),
    ],
    ids=repr,
)
def test_every_node_shows_the_split_that_was_made(model):
    X, y = mixed_table(4, n_rows=150)
    weights = np.arange(150) % 4
    tree = model.fit(X, y, weights).tree_
    assert tree.node_count > 4
    for node in range(tree.node_count):
        table = split_table(X, y, model=model, node=node, sample_weight=weights)
        assert table.attrs["n_samples"] == tree.n_samples[node]
        assert table.attrs["impurity"] == pytest.approx(tree.impurity[node])
        if tree.is_leaf(node):
            assert not table["chosen"].any()
            assert "not the ones" not in table.attrs["stop_reason"]
            continue
        chosen = table[table["chosen"]].squeeze()
        assert chosen["score"] == pytest.approx(table["score"].max())
        assert chosen["n_branches"] == tree.n_branches[node]
        assert chosen[["threshold"]].dropna().tolist() == list(
            tree.cuts[node]["threshold"]
        )


@pytest.mark.parametrize(
    ("model", "node", "reason"),
    [
        (ID3Classifier(), 1, "pure"),
        (ID3Classifier(max_depth=1), 2, "max_depth"),
        (ID3Classifier(min_samples_split=6), 2, "min_samples_split"),
        (ID3Classifier(impurity_threshold=0.95), 0, "impurity_threshold"),
        (ID3Classifier(min_gain=0.3), 0, "min_gain"),
        (ID3Classifier(min_samples_leaf=8), 0, "no feature can divide"),
        (ID3Classifier(ccp_alpha=1), 0, "pruned"),
        (OneRClassifier(), 2, "OneR"),
        (ZeroRClassifier(), 0, "ZeroR"),
    ],
)
def test_a_leaf_says_why(weather, model, node, reason):
    table = split_table(*weather, model=model.fit(*weather), node=node)
    assert reason in table.attrs["stop_reason"]
    assert table["note"].str.contains(reason).all()


def test_barred_features_say_why(weather):
    X, y = weather[0].assign(day=list("abcdefghijklmn")), weather[1]
    notes = split_table(X, y, model=ID3Classifier(min_samples_leaf=2).fit(X, y))["note"]
    assert "min_samples_leaf" in notes["day"]
    X = weather[0].assign(hour=np.arange(14) * 5 % 14)
    model = ID3Classifier(criterion="gain_ratio", split_penalty="mdl").fit(X, y)
    notes = split_table(X, y, model=model)["note"]
    assert "does not exceed its penalty" in notes["hour"]
    assert "under the average" in notes["windy"]


def test_one_r_shows_its_own_errors():
    X, y = mixed_table(0, n_rows=200)
    model = OneRClassifier().fit(X, y)
    table = split_table(X, y, model=model)
    assert_allclose(table["error_rate"], model.error_rates_)
    assert table["chosen"].idxmax() == model.feature_
    assert table["error_rate"].min() == pytest.approx(1 - model.score(X, y))


def test_regression_and_dates():
    X = pd.DataFrame({"day": pd.to_datetime(["2024-01-01", "2024-01-03"]).repeat(2)})
    y = [1, 3, 10, 14]
    row = split_table(X, y, model=ID3Regressor().fit(X, y)).loc["day"]
    assert row[["mean_variance", "variance_reduction"]].tolist() == [2.5, 25]
    assert row["threshold"] == pd.Timestamp("2024-01-02")


def test_wrong_nodes(weather):
    X, y = weather
    model = ID3Classifier().fit(X, y)
    with pytest.raises(ValueError, match="Without a model"):
        split_table(X, y, node=1)
    with pytest.raises(ValueError, match="from 0 to 7; got 8"):
        split_table(X, y, model=model, node=8)
    with pytest.raises(ValueError, match="No row of X reaches node 1"):
        split_table(X[:2], y[:2], model=model, node=1)
