"""Models that the tests of the three pictures share."""

from functools import cache

import numpy as np
import pandas as pd
from tables import mixed_table

from sklearn_id3 import (
    ID3Classifier,
    ID3Regressor,
    OneRClassifier,
    PrunedID3Classifier,
    ZeroRClassifier,
)

ESTIMATORS = [
    ID3Classifier,
    PrunedID3Classifier,
    ID3Regressor,
    OneRClassifier,
    ZeroRClassifier,
]

ODD_NAME = '_<b>"$x$"\\N&amp;列'
# Each text, how it reads as a class, and how it reads as a category.
ODD_TEXTS = [
    *(
        (text, text, text)
        for text in [
            "$x$",
            "$\\nosuch$",
            "<b>",
            "</script>",
            "<!--",
            "&amp;",
            "\\N\\l\\",
            "it's",
            "_hidden",
            "SELECT",
            "]",
            "$rows",
            "天气晴朗",
        ]
    ),
    ('say "hi"', 'say "hi"', '"say \\"hi\\""'),
    ("two\nlines", "two\\nlines", '"two\\nlines"'),
    ("bell\x07\x1b", "bell\\x07\\x1b", '"bell\\x07\\x1b"'),
]


def odd_model():
    """Return a stump with a branch, and a class, for each of `ODD_TEXTS`."""
    texts = [text for text, _, _ in ODD_TEXTS]
    return ID3Classifier().fit(pd.DataFrame({ODD_NAME: texts}), texts)


def mixed_model(estimator, seed=0, **parameters):
    """Return a model of a table with every kind of column, and the table."""
    X, y = mixed_table(seed, n_rows=30, times=True)
    return estimator(**parameters).fit(X, y), X


@cache
def chain(depth):
    """Return a tree in which each split takes off one row."""
    rows = np.arange(depth + 1)
    model = ID3Classifier().fit(rows.reshape(-1, 1), rows % 2)
    assert model.get_depth() == depth
    return model


def many_classes(n_classes):
    """Return a stump over many classes, of which the last is the most frequent."""
    y = np.append(np.arange(n_classes), [n_classes - 1] * 50)
    return ID3Classifier(max_depth=1).fit(y.reshape(-1, 1), y)


def path_of(model, row):
    return set(model.decision_path(row).indices.tolist())
