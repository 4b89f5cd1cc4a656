"""One row, one path: every view tells the same story."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sql_engines import run_sql
from tables import SPLITS, mixed_table

from sklearn_id3 import (
    ID3Classifier,
    ID3Regressor,
    OneRClassifier,
    PrunedID3Classifier,
    ZeroRClassifier,
    explain,
    export_rules,
    export_text,
    from_json,
    split_table,
    to_json,
)
from sklearn_id3._features.thresholds import decode

MODELS = [
    *(ID3Classifier(categorical_split=split) for split in SPLITS),
    *(ID3Regressor(categorical_split=split, smoothing=2) for split in SPLITS),
    ID3Classifier(min_samples_leaf=4),
    PrunedID3Classifier(confidence=0.5),
    OneRClassifier(min_bucket_size=2),
    ZeroRClassifier(),
]


def hard_rows(model, seed):
    """Return new rows with gaps, unseen values, and values at and beside thresholds."""
    X, _ = mixed_table(seed + 100, n_rows=300, gaps=0.2, times=True)
    X = X[model.feature_names_in_].astype({"day": "M8[us]", "wait": "m8[us]"})
    X.loc[::7, "colour"] = "new"
    X.loc[::11, "shape"] = None
    tree, rng = model.tree_, np.random.default_rng(seed)
    for j, feature in enumerate(tree.features):
        cuts = tree.cuts.items["threshold"][tree.feature[tree.cuts.owners] == j]
        if len(cuts):
            above = (
                np.nextafter(cuts, np.inf) if feature.kind == "numeric" else cuts + 1
            )
            values = rng.choice([*cuts, *above], 150)
            X.loc[rng.permutation(300)[:150], feature.name] = [
                decode(feature, value) for value in values
            ]
    return X


def meets(rule, X):
    """Evaluate a rule from its text alone."""
    met = pd.Series(True, X.index)
    for test in re.split(r" and (?!not missing)", rule) if rule != "always" else []:
        lower, name, test = re.fullmatch(
            r"\(?(?:(.+) < )?(\w+) (.+?)\)?", test
        ).groups()
        x = X[name]
        gaps = test.endswith((" or missing", "is missing")) or (
            test.startswith(("!=", "not in")) and not test.endswith("not missing")
        )
        test = re.sub(" (or|and not) missing$", "", test)
        operator, operand = re.fullmatch(r"(not in|\S+) (.*)", test).groups()
        if operator == "is":
            holds = pd.Series(operand != "missing", X.index)
        elif operator in ("<=", ">"):
            holds = (x <= parse(operand, x)) == (operator == "<=")
            holds &= True if lower is None else x > parse(lower, x)
        else:
            holds = x.astype(str).isin(operand.strip("{}").split(", "))
            holds ^= operator in ("!=", "not in")
        met &= np.where(x.isna(), gaps, holds)
    return met.to_numpy()


def parse(text, column):
    if column.dtype.kind == "m":
        return -pd.Timedelta(text[1:]) if text[0] == "-" else pd.Timedelta(text)
    return pd.Timestamp(text) if column.dtype.kind == "M" else float(text)


@pytest.mark.filterwarnings("ignore:.*to be expected")
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_all_views_agree_on_every_row(model, seed):
    train, y = mixed_table(seed, n_rows=100, times=True)
    model = clone(model).fit(train, y)
    X = hard_rows(model, seed).set_axis(range(900, 0, -3))
    predicted, nodes, why = model.predict(X), model.apply(X), explain(model, X)

    assert why.index.equals(X.index)
    assert_array_equal(why["prediction"], predicted)
    assert_array_equal(why["node"], nodes)
    assert_array_equal(why["fallback"] == "", model.tree_.feature[nodes] < 0)
    for copy in from_json(to_json(model)), pickle.loads(pickle.dumps(model)):
        pd.testing.assert_frame_equal(explain(copy, X), why, check_exact=True)
    for engine in "sqlite", "duckdb":
        assert_allclose(run_sql(engine, model, X), predicted, rtol=1e-15)
    if hasattr(model, "classes_"):
        probabilities = model.predict_proba(X)
        assert_array_equal(model.classes_[probabilities.argmax(axis=1)], predicted)
        assert_array_equal(why["probability"], probabilities.max(axis=1))

    for rule, rows in why.groupby("rule").groups.items():
        assert meets(rule, X.loc[rows]).all()
    for table, exact in (X, True), (train, False):
        ends = model.apply(table)
        for leaf in export_rules(model, exact=exact).itertuples():
            assert_array_equal(meets(leaf.rule, table), ends == leaf.node)


def test_weather_rules_and_fallbacks(weather):
    X, y = weather
    model = ID3Classifier().fit(X, y)
    assert export_rules(model).to_numpy().tolist()[:2] == [
        [1, "outlook = overcast", "yes", 4, 1],
        [4, "outlook = rainy and windy = False", "yes", 3, 1],
    ]
    why = explain(model, X.head(2).assign(outlook=["foggy", None]))
    assert why.to_numpy().tolist() == [
        ["yes", 9 / 14, 0, "always", 14, "outlook = foggy"],
        ["yes", 9 / 14, 0, "always", 14, "outlook is missing"],
    ]


def test_conditions_on_one_column_merge():
    X, y = [[v] for v in "aaabbcd"], list("xxxyyzz")
    rules = export_rules(ID3Classifier(categorical_split="binary").fit(X, y))
    assert rules["rule"].tolist() == ["x0 = a", "x0 = b", "x0 not in {a, b}"]


@pytest.mark.parametrize(
    ("below", "above", "in_rules", "in_tree"),
    [
        (70, 85, "77", "77.5"),
        (1.11, 1.12, "1.11", "1.115"),
        (0.1234567, 0.2345678, "0.2", "0.2"),
        (-0.3, 0.4, "0", "0.05"),
        (1e-9, 3.1234567e-9, "2e-09", "2e-09"),
        (1e300, 1.7654321e300, "1e+300", "1e+300"),
        (1, np.nextafter(1, 2), "1", "1"),
    ],
)
def test_printed_thresholds(below, above, in_rules, in_tree):
    model = ID3Classifier().fit([[below], [above]], [0, 1])
    assert export_rules(model)["rule"][0] == f"x0 <= {in_rules}"
    assert export_text(model).startswith(f"x0 <= {in_tree}: 0")


def test_odd_text_cannot_forge_a_line_or_a_condition():
    values = ["a\nb", 'say "hi"\\', "missing", "p and q", "<b>$x$", "晴"]
    model = ID3Classifier().fit(pd.DataFrame({"my\ncol": values}), range(6))
    assert [
        rule.removeprefix("my\\ncol = ") for rule in export_rules(model)["rule"]
    ] == [
        "<b>$x$",
        r'"a\nb"',
        '"missing"',
        '"p and q"',
        r'"say \"hi\"\\"',
        "晴",
    ]
    assert len(export_text(model).splitlines()) == 6


def test_views_look_inside_searches_and_pipelines():
    X, y = mixed_table(0)
    scale = make_column_transformer(
        (StandardScaler(), ["size"]), ("passthrough", ["shape"])
    )
    pipeline = make_pipeline(scale, ID3Classifier())
    search = GridSearchCV(pipeline, {"id3classifier__max_depth": [2]}, cv=2).fit(X, y)
    for model in search, FrozenEstimator(search):
        assert_array_equal(explain(model, X)["prediction"], search.predict(X))
        assert export_text(model).startswith("standardscaler__size <=")
        assert (
            split_table(X, y, model=model)["chosen"].idxmax() == "standardscaler__size"
        )
    with pytest.raises(ValueError, match="ColumnTransformer.*last step"):
        to_json(search)
    with pytest.raises(ValueError, match="refit=True"):
        export_text(search.set_params(refit=False).__sklearn_clone__().fit(X, y))
    plain = make_pipeline("passthrough", ID3Classifier()).fit(X, y)
    assert to_json(plain) == to_json(plain[-1])
