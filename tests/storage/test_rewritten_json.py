"""Equal JSON values open, however another tool has spelled them. Edits do not."""

import json

import numpy as np
import pandas as pd
import pytest
from json_tools import REWRITERS, as_javascript, signed
from store_models import FOLDER

from sklearn_id3 import ID3Classifier, from_json, to_json

STORED = sorted(FOLDER.glob("*/*.json"))


def version_1(name="binary"):
    return json.loads((FOLDER / "version_1" / f"{name}.json").read_text())


def tagged(kind, *items):
    return {"type": kind, "value": list(items)}


def assert_survive(texts, rewrite):
    # One run of the program rewrites them all.
    whole, decoder = rewrite(f"[{','.join(texts)}]"), json.JSONDecoder()
    end = 0
    for text in texts:
        start = whole.index("{", end)
        _, end = decoder.raw_decode(whole, start)
        assert whole[start:end] != text
        original, restored = from_json(text), from_json(whole[start:end])
        assert to_json(restored) == to_json(original)
        assert repr(restored) == repr(original)


@pytest.mark.parametrize("rewrite", REWRITERS)
def test_stored_models(rewrite):
    assert_survive([path.read_text() for path in STORED], rewrite)


@pytest.mark.parametrize("rewrite", REWRITERS)
def test_numbers_that_a_double_would_change(rewrite):
    big, nanoseconds = 2**53 + 1, pd.Timedelta(2**60 + 1)
    columns = {
        big: [big, big + 2, -(10**30) - 1],
        1.0: [pd.Interval(0, 1), pd.Interval(1.0, 2.0), (1.0, 2)],
        "wait": [nanoseconds, -nanoseconds, pd.Timedelta(0)],
        "ordered": [-1e-7, -0.0, 1.2345678901234567e20],
    }
    models = [
        ID3Classifier(
            categorical_features="from_dtype" if name == "ordered" else "all",
            class_weight={big: 2, big + 1: 2.0},
            min_samples_split=1.0,
            min_gain=1e-7,
            smoothing=1,
        ).fit(pd.DataFrame({name: values}), [big, big + 1, big + 2])
        for name, values in columns.items()
    ]
    assert_survive(list(map(to_json, models)), rewrite)
    for model in models:
        restored = from_json(rewrite(to_json(model)))
        assert repr(restored.get_params()) == repr(model.get_params())
        assert repr(restored.tree_.features) == repr(model.tree_.features)
        assert restored.classes_.tolist() == [big, big + 1, big + 2]


def version_1_spellings():
    for parameters in (
        {"smoothing": 10},
        {"smoothing": 10.0, "min_gain": 1e-7, "min_samples_split": 1.0},
        dict.fromkeys(["smoothing", "min_gain", "ccp_alpha", "impurity_threshold"], 0),
        {"class_weight": tagged("dict", [0, 1], [1, 5.0], [2, 2]), "min_gain": 0},
        {"class_weight": tagged("dict", *([k, k] for k in range(300)))},
        {"class_weight": tagged("dict", [0.0, 1], [1.0, 3])},
        {"categorical_features": tagged("array", 1.0, 2.0)},
    ):
        document = version_1()
        document["parameters"] |= parameters
        yield document
    for categories in (
        [tagged("interval", k, k + 1, "right") for k in range(3)],
        [tagged("interval", k + 0.0, k + 1.0, "right") for k in range(3)],
        [tagged("tuple", k, k + 1.0) for k in range(3)],
        [tagged("duration", k * 10**18, "ns") for k in range(3)],
        [1, 2**60, int(1e23)],
    ):
        document = version_1()
        document["model"]["features"][-1]["categories"] = categories
        yield document
    for dtype in "float64", "object":
        document = version_1()
        document["model"]["classes"] = {"dtype": dtype, "labels": [0.0, 1.0, 2.0]}
        yield document
    document = version_1("one_r")
    for field, first in ("below", -2.0), ("threshold", -1.0), ("above", -0.0):
        document["model"]["cuts"][field][0] = first
    yield document


@pytest.mark.parametrize("rewrite", REWRITERS)
def test_version_1_spellings_are_found(rewrite):
    assert_survive(list(map(signed, version_1_spellings())), rewrite)


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*/binary.json")), ids=lambda p: p.parts[-2]
)
@pytest.mark.parametrize(
    ("keys", "value"),
    [
        (("parameters", "min_samples_leaf"), 2),
        (("parameters", "min_samples_leaf"), True),
        (("parameters", "min_samples_leaf"), "1"),
        (("parameters", "min_gain"), 5e-324),
        (("model", "nodes", "n_samples", 0), np.nextafter(90, 91)),
        (("model", "features", 2, "categories"), [0, 1]),
        (("model", "classes", "labels"), [0, 2, 1]),
    ],
)
def test_the_smallest_edits_are_refused(path, keys, value):
    holder = document = json.loads(path.read_text())
    for key in keys[:-1]:
        holder = holder[key]
    holder[keys[-1]] = value
    for text in json.dumps(document), as_javascript(json.dumps(document)):
        with pytest.raises(ValueError, match="was edited"):
            from_json(text)
