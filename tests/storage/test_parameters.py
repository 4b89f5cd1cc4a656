"""A restored model has its parameters, so that refitting it gives the same tree."""

import datetime as dt
import json
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from json_tools import as_javascript, signed
from numpy.testing import assert_allclose
from sklearn import model_selection as selection
from sklearn.base import clone
from store_models import FOLDER, describe, table, target

from sklearn_id3 import ID3Classifier, ID3ClassifierCV, from_json, to_json
from sklearn_id3._storage.splitters import SPLITTERS

X, y = table(90), target() > 0


def test_parameters_are_restored(weather):
    settings = {
        "categorical_features": ("windy",),
        "class_weight": {True: 2, False: 0.5},
        "min_samples_split": 1.0,
        "max_depth": np.int64(3),
    }
    model = ID3Classifier(**settings).fit(weather[0], weather[1] == "yes")
    restored = from_json(to_json(model))
    assert restored.get_params() == model.get_params()
    assert type(restored.min_samples_split) is float


def test_any_collection_of_names_is_stored_as_a_list(weather):
    for names in weather[0].columns[:1].array, {"outlook": 1}.keys(), {"outlook"}:
        model = ID3Classifier(categorical_features=names).fit(*weather)
        assert from_json(to_json(model)).categorical_features == ["outlook"]


@pytest.mark.parametrize(
    "steering",
    [
        {"costs": {(True, False): 5, (np.False_, np.True_): np.float32(2)}},
        {"monotonic_cst": pd.Series({"wait": -1, "number": 1})},
        {"monotonic_cst": np.array([0, 1, 0, 0, -1, 0, 0])},
        {"ordered_features": {"text": np.array(["晴", "a", "b"])}},
        {"ordered_features": {"band": X["band"].cat.categories[::-1]}},
        {"forced_splits": ["text", ("number", 6.0)]},
        {"forced_splits": [("day", dt.date(2024, 2, 1))]},
        {"forced_splits": [("day", np.datetime64("2024-02-01"))]},
        {"forced_splits": [("day", X["day"][5]), ("wait", np.timedelta64(40, "m"))]},
    ],
    ids=lambda steering: next(iter(steering)),
)
def test_steering_is_restored(steering):
    model = ID3Classifier(max_depth=3, **steering).fit(X, y)
    restored = from_json(as_javascript(to_json(model)))
    stored = json.loads(to_json(model))["model"]
    assert json.loads(to_json(restored))["model"] == stored
    assert json.loads(to_json(clone(restored).fit(X, y)))["model"] == stored


@pytest.mark.filterwarnings("ignore:.*to be expected")
@pytest.mark.parametrize("name", ["binary", "pruned", "regressor"])
def test_version_1_models_gain_the_newer_parameters(name):
    path = FOLDER / "version_1" / f"{name}.json"
    stored = json.loads(path.read_text())["parameters"]
    y = {"binary": target(), "pruned": target() > 0, "regressor": target() / 3}[name]
    unpickled = pickle.loads(path.with_suffix(".pickle").read_bytes())
    for model in from_json(path.read_text()), unpickled:
        defaults = type(model)().get_params()
        newer = defaults.keys() - stored.keys()
        assert "max_leaf_nodes" in newer
        assert all(model.get_params()[name] == defaults[name] for name in newer)
        before, after = describe(model), describe(clone(model).fit(X, y))
        assert after["nodes"] == before["nodes"]
        assert_allclose(after["values"], before["values"])
        assert model.set_params(max_leaf_nodes=2).fit(X, y).get_n_leaves() <= 2


@pytest.fixture(scope="module")
def fitted():
    return pickle.dumps(ID3ClassifierCV(cv=2).fit(X, y))


def stored_with(fitted, **parameters):
    return to_json(pickle.loads(fitted).set_params(**parameters))


ARGUMENTS = {
    "GroupKFold": {"n_splits": 3, "shuffle": True, "random_state": 1},
    "GroupShuffleSplit": {"n_splits": 2, "test_size": 2, "random_state": 1},
    "KFold": {"shuffle": True, "random_state": np.random.RandomState(1)},
    "LeavePGroupsOut": {"n_groups": 2},
    "LeavePOut": {"p": 2},
    "PredefinedSplit": {"test_fold": np.arange(12) % 3 - 1},
    "RepeatedKFold": {"n_splits": 3, "n_repeats": 2, "random_state": 1},
    "RepeatedStratifiedKFold": {"n_splits": 2, "n_repeats": 3, "random_state": 1},
    "ShuffleSplit": {"train_size": 0.5, "random_state": 1},
    "StratifiedGroupKFold": {"n_splits": 2},
    "StratifiedShuffleSplit": {"test_size": 4, "random_state": 1},
    "TimeSeriesSplit": {"n_splits": 2, "gap": 1, "max_train_size": 3},
}


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize("name", SPLITTERS)
def test_a_restored_splitter_gives_the_same_splits(fitted, name):
    def splits(splitter):
        rows = np.arange(12)
        parts = splitter.split(rows, rows % 2, rows // 3)
        return [(train.tolist(), test.tolist()) for train, test in parts]

    splitter = getattr(selection, name)(**ARGUMENTS.get(name, {}))
    restored = from_json(as_javascript(stored_with(fitted, cv=splitter))).cv
    assert type(restored) is type(splitter)
    assert splits(restored) == splits(splitter)


def test_a_list_of_splits_and_a_random_state_are_restored(fitted):
    splits, generator = list(selection.KFold(3).split(X)), np.random.RandomState(5)
    generator.normal()  # it now holds a second number back
    restored = from_json(stored_with(fitted, cv=splits, random_state=generator))
    assert repr(restored.cv) == repr(splits)
    assert (restored.random_state.normal(size=3) == generator.normal(size=3)).all()


class KFold(selection.KFold):
    pass


@pytest.mark.parametrize(
    ("name", "value", "remedy"),
    [
        ("cv", KFold(), "a splitter of sklearn.model_selection"),
        ("cv", selection.KFold().split(X), "a list of splits"),
        ("random_state", np.random.RandomState(np.random.PCG64()), "an integer"),
        ("scoring", len, "a scorer's name"),
        ("tolerance", Fraction(1, 3), "plain numbers"),
    ],
)
def test_what_would_need_code_is_refused(fitted, name, value, remedy):
    with pytest.raises(TypeError, match=f"{name!r} parameter.*{remedy}.*pickle"):
        stored_with(fitted, **{name: value})


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("splitter", ["GridSearchCV", {"type": "dict", "value": []}]),
        ("random_state", [[1] * 624, 10**9, 0, 0]),
        ("random_state", [[1] * 624, -1, 0, 0]),
        ("random_state", [[1], 0, 0, 0]),
    ],
)
def test_only_listed_splitters_and_whole_states_load(fitted, kind, value):
    document = json.loads(stored_with(fitted))
    document["parameters"]["cv"] = {"type": kind, "value": value}
    with pytest.raises(ValueError, match="GridSearchCV.*unknown|RandomState is whole"):
        from_json(signed(document))
