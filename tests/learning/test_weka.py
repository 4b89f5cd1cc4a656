"""Against Weka 3.6.14's output, kept in `reference` beside the data folder."""

import re

import arff
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_id3 import ID3Classifier, OneRClassifier, export_text, split_table


@pytest.fixture
def reference(data_folder):
    folder = data_folder.parent / "reference"
    if not folder.is_dir():
        pytest.skip("Weka's output is not beside the data folder")
    return folder


def test_root_gains_and_ratios(reference, load):
    weka = pd.read_csv(reference / "weka_root_gains.csv")
    assert weka["dataset"].nunique() == 7
    for name, rows in weka.groupby("dataset"):
        table = split_table(*load(name)).loc[rows["feature"]]
        columns = ["info_gain", "gain_ratio"]
        assert_allclose(table[columns], rows[columns], rtol=0, atol=1e-9)


def paths(text):
    """Return each line of a printed tree with the lines above it, less any weights."""
    found, path = set(), []
    for line in filter(None, text.splitlines()):
        path[line.count("|") :] = [re.sub(r"^[| ]+| \(\d+\)$", "", line)]
        found.add(tuple(path))
    return found


@pytest.mark.parametrize(
    "name", ["weather.nominal", "contact-lenses", "car", "kr.vs.kp", "tic-tac-toe"]
)
def test_id3_trees_are_wekas_without_its_empty_branches(reference, load, name):
    weka = paths((reference / f"weka_id3_{name}.txt").read_text())
    ours = paths(export_text(ID3Classifier().fit(*load(name))))
    assert ours == {path for path in weka if not path[-1].endswith(": null")}


def test_one_r_picks_wekas_feature_with_its_count(reference, data_folder, load):
    pattern = r"== (\S+)\n([^\n]+):\n(.*?)\((\d+)/"
    results = re.findall(pattern, (reference / "weka_oner.txt").read_text(), re.DOTALL)
    assert len(results) == 22
    for name, feature, rule, n_correct in results:
        X, y = load(name)
        # Weka breaks ties between classes in the file's order, and we in sorted order.
        (path,) = data_folder.glob(f"*/{name}.arff")
        declared = arff.loads(path.read_text())["attributes"][-1][1]
        y = np.array([declared.index(label) for label in y])
        model = OneRClassifier().fit(X, y)
        assert (model.feature_, (model.predict(X) == y).sum()) == (
            feature,
            int(n_correct),
        )
        cuts = [float(cut) for cut in re.findall(r"^\t< (\S+)\t", rule, re.MULTILINE)]
        assert_allclose(model.tree_.cuts[0]["threshold"], cuts, rtol=1e-12)
