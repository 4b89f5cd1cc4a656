"""A column that only numbers or names the rows is reported when a tree uses it."""

import numpy as np
import pandas as pd
import pytest

from sklearn_id3 import DataWarning, ID3Classifier, OneRClassifier, export_text

SHUFFLED = np.random.default_rng(0).permutation(1000) + 1


def halves(values):
    """Return a table whose first column, and no other, tells the classes apart."""
    X = pd.DataFrame({"编号": values, "colour": "green"})
    return X, X["编号"].rank() > len(X) / 2


@pytest.mark.parametrize("model", [ID3Classifier(), OneRClassifier(min_bucket_size=2)])
@pytest.mark.parametrize(
    "values",
    [
        range(1, 18),
        range(10),
        np.arange(1.0, 1001),
        range(10_001, 10_031),
        SHUFFLED,
        SHUFFLED[:500],
        [f"D{day}" for day in range(1, 15)],
        [f"D{day}" for day in range(1, 100)],
    ],
)
def test_row_numbers_and_names(model, values):
    with pytest.warns(DataWarning, match="'编号' looks like an ID.*Drop") as caught:
        model.fit(*halves(values))
    assert len(caught) == 1


@pytest.mark.parametrize(
    "values",
    [
        range(18, 66),
        range(1950, 2025),
        range(1, 7),
        range(0, 1000, 10),
        range(-20, 40),
        np.arange(100) + 0.5,
        [64, 65, 68, 69, 70, 71, 72, 75, 80, 81, 83, 85],
        [150, 152, 155, 158, 160, 163, 165, 168, 170, 173, 175, 178, 180, 183],
        np.random.default_rng(0).integers(2000, size=1000),
        pd.date_range("2024-01-01", periods=100),
    ],
)
def test_measurements_are_quiet(values):
    assert export_text(ID3Classifier().fit(*halves(values))).startswith("编号 <= ")


def test_row_numbers_are_quiet_if_unused_alone_or_counted():
    X, y = halves(range(1, 18))
    unused = X.assign(colour=np.arange(17) % 2)
    assert ID3Classifier().fit(unused, unused["colour"]).tree_.feature[0] == 1
    assert ID3Classifier().fit(X[["编号"]], y).get_depth() == 1
    assert ID3Classifier().fit(X, y, np.full(17, 40)).get_depth() == 1
