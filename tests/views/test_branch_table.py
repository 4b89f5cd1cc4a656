import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import FixedThresholdClassifier

from sklearn_id3 import (
    ID3Classifier,
    ID3Regressor,
    OneRClassifier,
    branch_table,
    split_node,
)

DEGREES = pd.DataFrame({"t": [64, 65, 68, 69, 70, 71, 72, 72, 75, 75, 80, 81, 83, 85]})
PLAYS = list("ynyyynnyyynyyn")


def counts(table):
    """Return each branch's class counts."""
    by_class = table.iloc[:, : table.columns.get_loc("rows")]
    return dict(zip(table.index, by_class.to_numpy().tolist(), strict=True))


def test_outlook(weather):
    table = branch_table(*weather, "outlook")
    assert table.round(3).to_dict("list") == {
        "no": [0, 2, 3],
        "yes": [4, 3, 2],
        "rows": [4, 5, 5],
        "share": [0.286, 0.357, 0.357],
        "entropy": [0, 0.971, 0.971],
        "prediction": ["yes", "yes", "no"],
        "errors": [0, 2, 2],
    }
    assert table.index.tolist() == ["overcast", "rainy", "sunny"]
    assert table.attrs == pytest.approx(
        {
            "rows": 14,
            "entropy": 0.694,
            "parent_entropy": 0.940,
            "info_gain": 0.247,
            "errors": 4,
            "error_rate": 4 / 14,
        },
        abs=5e-4,
    )
    assert "0.694 bits and 4/14 errors" in repr(table.round(2))


def test_a_node_by_path_or_by_number(weather):
    expected = {False: [2, 1], True: [1, 1]}
    sunny, model = {"outlook": "sunny"}, ID3Classifier(criterion="gini").fit(*weather)
    assert counts(branch_table(*weather, "windy", node=sunny)) == expected
    table = branch_table(*weather, 3, model=model, node=3)
    assert counts(table) == expected
    assert table.loc[True, "entropy"] == 1
    assert counts(branch_table(*weather, "outlook", node=sunny)) == {"all rows": [3, 2]}


def test_numbers_are_cut_as_the_model_cuts_them():
    def table(model):
        return counts(branch_table(DEGREES, PLAYS, "t", model=model))

    assert table(None) == {"<= 84": [4, 9], "> 84": [1, 0]}
    buckets = OneRClassifier(min_bucket_size=3)
    assert table(buckets) == {"<= 77.5": [3, 7], "> 77.5": [2, 2]}
    at_70 = {"<= 70": [1, 4], "> 70": [4, 5]}
    assert table(ID3Classifier(forced_splits=[("t", 70)])) == at_70
    fitted = ID3Classifier().fit(DEGREES, PLAYS)
    assert table(split_node(fitted, DEGREES, PLAYS, 0, "t", at=70)) == at_70


def test_ordered_categories_and_gaps():
    X, y = pd.DataFrame({"size": ["S", "M", "L", "L", None]}), [0, 0, 1, 1, 1]
    assert counts(branch_table(X, y, "size"))["is missing"] == [0, 1]
    model = ID3Classifier(ordered_features={"size": ["S", "M", "L"]})
    assert counts(branch_table(X, y, "size", model=model)) == {
        "in {S, M}": [2, 0],
        "= L or missing": [0, 3],
    }


def test_regression():
    X, y = pd.DataFrame({"x": list("aabbb")}), np.array([1, 3, 10, 10, 13])
    table = branch_table(X, y, "x", model=ID3Regressor())
    assert table.columns.tolist() == ["rows", "share", "variance", "prediction"]
    assert_allclose(table, [[2, 0.4, 1, 2], [3, 0.6, 2, 11]])
    assert table.attrs["variance_reduction"] == pytest.approx(y.var() - 1.6)
    assert_allclose(branch_table(X, y / 2, "x")["prediction"], [1, 5.5])


def test_weights_are_not_shown_as_rows():
    X, y = [["a"], ["a"], ["b"]], ["p", "q", "q"]
    table = branch_table(X, y, 0, sample_weight=[3, 1, 2])
    assert table["rows"].tolist() == [4, 2]
    assert "weight" not in table
    table = branch_table(X, y, 0, sample_weight=[2.5, 0.5, 1])
    assert counts(table) == {"a": [2.5, 0.5], "b": [0, 1]}
    assert_allclose(table[["rows", "weight", "errors"]], [[2, 3, 0.5], [1, 1, 0]])


def test_predictions_follow_costs_and_thresholds(weather):
    wrapper = FixedThresholdClassifier(ID3Classifier(), threshold=0.7).fit(*weather)
    for model in ID3Classifier(costs={("no", "yes"): 2}), wrapper:
        table = branch_table(*weather, "outlook", model=model)
        assert table["prediction"].tolist() == ["yes", "no", "no"]
        assert table.attrs["errors"] == 5


def test_no_class_hides_another_column():
    table = branch_table([["a"], ["b"]], ["errors", "fine"], 0)
    assert table[["class errors", "errors"]].sum().tolist() == [1, 0]


def test_an_unknown_column(weather):
    with pytest.raises(ValueError, match="lacks: 'wind'. Its columns are"):
        branch_table(*weather, "wind")
