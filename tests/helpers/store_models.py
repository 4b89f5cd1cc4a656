"""Write a new format version's fixtures: ``python tests/helpers/store_models.py``.

Stored files are never rewritten. They stand for models that users keep.
"""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd

import sklearn_id3 as id3

FOLDER = Path(__file__).parents[1] / "stored"


def table(n_rows):
    """Return rows made by arithmetic alone, so that no library can change them."""
    i = np.arange(n_rows)
    return pd.DataFrame(
        {
            "text": [
                ["a", "b", "晴", None, "new"][k % (4 if k < 90 else 5)] for k in i
            ],
            "number": np.where(i % 13 == 0, np.nan, i * 37 % 101 / 8),
            "flag": i % 7 < 3,
            "code": i * 5 % 3,
            "day": pd.Timestamp("2024-01-01", tz="Asia/Tokyo")
            + pd.to_timedelta(i * 53 % 97, "D"),
            "wait": pd.to_timedelta(i * 29 % 83, "min"),
            "band": pd.cut(i * 11 % 17, [-np.inf, 4, 9, np.inf]),
        }
    )


def describe(model):
    """Return all that a stored model must still say."""
    X = table(120)
    method = getattr(model, "predict_proba", model.predict)
    return {
        "class": type(model).__name__,
        "parameters": {name: repr(value) for name, value in model.get_params().items()},
        "nodes": model.apply(X).tolist(),
        "predictions": model.predict(X).tolist(),
        "values": method(X).tolist(),
        "importances": model.feature_importances_.tolist(),
        "error_rates": list(getattr(model, "error_rates_", [])),
    }


def main():
    X = table(90)
    y = (
        (X["number"] > 6) + (X["text"] == "a") * 1 + (np.arange(90) % 11 == 0)
    ).to_numpy()
    y = (y + (X["day"].dt.month == 2)) % 3
    models = {
        "multiway": (
            id3.ID3Classifier(categorical_features=["code"]),
            y.map("xyz".__getitem__),
        ),
        "binary": (
            id3.ID3Classifier(categorical_split="binary", class_weight={1: 2.5}),
            y,
        ),
        "pruned": (id3.PrunedID3Classifier(), y > 0),
        "regressor": (id3.ID3Regressor(min_samples_leaf=3, smoothing=1.0), y / 3),
        "one_r": (id3.OneRClassifier(min_bucket_size=2), y),
        "zero_r": (id3.ZeroRClassifier(), y),
    }
    texts = {name: id3.to_json(model.fit(X, y)) for name, (model, y) in models.items()}
    folder = FOLDER / f"version_{json.loads(texts['zero_r'])['version']}"
    folder.mkdir()
    for name, (model, _) in models.items():
        (folder / f"{name}.json").write_text(texts[name])
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model, protocol=4))
        (folder / f"{name}.expected").write_text(json.dumps(describe(model)))


if __name__ == "__main__":
    main()
