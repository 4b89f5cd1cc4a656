"""The SQL gives what the model gives, on every row and on every engine."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import sql_engines
from export_cases import (
    AWKWARD,
    CATEGORIES,
    FLOATS,
    around,
    frame,
    memorizer,
    new_rows,
    thresholds,
    times,
)
from tables import SPLITS, mixed_table

from sklearn_id3 import (
    ID3Classifier,
    ID3Regressor,
    OneRClassifier,
    PrunedID3Classifier,
    ZeroRClassifier,
    export_sql,
)

# The tables are odd on purpose.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn_id3.DataWarning")


@pytest.fixture(
    scope="module",
    params=[
        "sqlite",
        "duckdb",
        pytest.param("postgres", marks=pytest.mark.engines),
        pytest.param("spark", marks=pytest.mark.engines),
    ],
)
def engine(request):
    if request.param == "postgres":
        with sql_engines.postgres_server() as connection:
            yield sql_engines.Postgres(connection)
    elif request.param == "spark":
        with sql_engines.local_spark() as spark:
            yield sql_engines.Spark(spark)
    else:
        yield (
            sql_engines.SQLite() if request.param == "sqlite" else sql_engines.DuckDB()
        )


def assert_agrees(engine, models, X, all_outputs=False):
    """Compare exactly: probabilities and means must match to the last bit."""
    expressions, expected = [], []
    for model in models:
        expressions.append(export_sql(model, engine.dialect))
        expected.append(model.predict(X).tolist())
        if all_outputs:
            expressions.append(export_sql(model, engine.dialect, output="node"))
            expected.append(model.apply(X).tolist())
        if all_outputs and hasattr(model, "classes_"):
            label = model.classes_[-1]
            expressions.append(export_sql(model, engine.dialect, probability_of=label))
            expected.append(model.predict_proba(X)[:, -1].tolist())
    results = engine.evaluate(expressions, X)
    for result, wanted in zip(results, expected, strict=True):
        assert result == wanted


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize(("seed", "gaps"), [(0, 0.0), (1, 0.15), (2, 0.3)])
def test_random_trees(engine, split, seed, gaps):
    X, y = mixed_table(seed, 100, gaps=gaps, times=True)
    models = [
        ID3Classifier(categorical_split=split, criterion="gain_ratio").fit(X, y),
        ID3Classifier(categorical_split=split, min_samples_leaf=4).fit(X, y),
        PrunedID3Classifier(categorical_split=split).fit(X, y),
        memorizer(X, categorical_split=split, categorical_features=["count"]),
    ]
    assert_agrees(engine, models, new_rows(seed, X), all_outputs=True)


@pytest.mark.parametrize("split", SPLITS)
def test_rows_stop_at_inner_nodes_of_a_deep_tree(engine, split):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(list("abc"), (150, 12), p=[0.8, 0.1, 0.1]))
    X = X.add_prefix("c").assign(number=rng.integers(0, 3, 150).astype(float))
    model = memorizer(X, categorical_split=split)
    new = pd.concat([X.mask(rng.random(X.shape) < 0.1) for _ in range(4)])
    new = new.mask((rng.random(new.shape) < 0.05) & (new == "a"), "new")
    assert model.get_depth() > 8
    assert (model.tree_.feature[model.apply(new)] >= 0).any()
    assert_agrees(engine, [model], new)


@pytest.mark.parametrize("column", ["colour", "count", "flag", "size", "day", "wait"])
def test_baselines(engine, column):
    X, y = mixed_table(3, 150, times=True)
    new = new_rows(3, X)[[column]]
    models = [OneRClassifier(min_bucket_size=1), ZeroRClassifier()]
    models = [model.fit(X[[column]], y) for model in models]
    assert_agrees(engine, models, new, all_outputs=True)


def test_one_r_with_more_intervals_than_sqlite_nests(engine):
    X = frame(np.arange(1200) / 7)
    model = OneRClassifier(min_bucket_size=1).fit(X, np.arange(1200) % 2)
    assert model.get_n_leaves() > 1000
    assert_agrees(engine, [model], frame([*around(thresholds(model)[::9]), np.nan]))


@pytest.mark.parametrize("name", FLOATS)
def test_floats_at_and_beside_thresholds(engine, name):
    model = memorizer(frame(np.sort(FLOATS[name])))
    assert_agrees(engine, [model], frame([*around(thresholds(model)), -0.0, np.nan]))


def test_narrower_columns_than_in_training(engine):
    model = memorizer(frame(np.arange(-20, 20) / 10 + 0.05))
    singles = around(thresholds(model).astype("float32"))
    assert_agrees(engine, [model], frame([*singles, np.nan], "float32"))
    decimals = [Decimal(n) / 10 for n in range(-21, 21)]
    assert_agrees(engine, [model], frame([*decimals, None]))
    assert_agrees(engine, [model], frame([-2, -1, 0, 1, 2, None], "Int64"))


def test_integers_are_rounded_as_in_predict(engine):
    model = memorizer(frame(2**60 + 512 * np.arange(8)))
    assert_agrees(engine, [model], frame(2**60 + np.arange(0, 4096, 63)))


@pytest.mark.parametrize("kind", ["naive", "UTC", "Europe/Berlin", "duration"])
def test_times_at_and_beside_thresholds(engine, kind):
    rng = np.random.default_rng(0)
    clocks_go_back = pd.Timestamp("2024-10-27 01:00").value // 1000
    training = [
        *rng.integers(-(10**15), 2 * 10**15, 12),
        *(clocks_go_back + np.arange(-2, 3) * 1_800_000_000),
        *(-3, -2, 0, 999_998, 1_000_000),
        *(2 * 10**17 + np.array([0, 64, 96])),  # where float64 counts in steps of 32
    ]
    model = memorizer(times(np.sort(training), kind))
    cuts = np.floor(thresholds(model)).astype(np.int64)
    near = np.add.outer(cuts, [-17, -16, -1, 0, 1, 15, 16, 17]).ravel()
    assert_agrees(engine, [model], times([*near, np.iinfo(np.int64).min], kind))


def test_dates(engine):
    days = [dt.date(1969, 12, 20) + dt.timedelta(n) for n in range(30)]
    models = [memorizer(frame(days[::step])) for step in (2, 3)]
    assert_agrees(engine, models, frame([*days, None]))


@pytest.mark.parametrize("name", CATEGORIES)
def test_categories_of_each_type(engine, name):
    X = CATEGORIES[name]
    X = X.reindex(range(-1, len(X)))
    models = [
        memorizer(rows, categorical_split=split, categorical_features="all")
        for split in SPLITS
        for rows in (X[:-1], X[1:-1])
    ]
    assert_agrees(engine, models, X)


@pytest.mark.parametrize("name", [name for name in CATEGORIES if name != "boolean"])
def test_long_lists_of_each_type(engine, name):
    """One branch takes every known value but the first, a gap included."""
    X = CATEGORIES[name]
    X = X.reindex(range(-1, len(X)))
    model = ID3Classifier(categorical_split="grouped", categorical_features="all")
    assert_agrees(engine, [model.fit(X[:-1], X.index[:-1] == 0)], X, all_outputs=True)


def test_negative_zero_is_the_category_zero(engine):
    X = frame(np.arange(-20.0, 20.0))
    model = ID3Classifier(categorical_split="grouped", categorical_features="all")
    assert_agrees(engine, [model.fit(X, X["x"] % 2 == 0)], frame([-0.0, 0.0, 1.0]))


@pytest.mark.parametrize("split", SPLITS)
def test_nan_against_all_other_numbers(engine, split):
    X = frame([1.0, 2.0, np.nan, np.nan])
    models = [
        ID3Classifier(categorical_split=split, categorical_features=which)
        for which in ("all", "from_dtype")
    ]
    models = [model.fit(X, [0, 0, 1, 1]) for model in models]
    assert_agrees(engine, models, frame([1.0, 2.0, 3.0, np.nan]))


def test_nul_characters(engine):
    X = frame(["a", "a\0", "a\0b", "\0␀'", "a\0c"], object)
    model = ID3Classifier().fit(X[:-1], X["x"][:-1])
    if engine.dialect == "postgres":
        with pytest.raises(ValueError, match="NUL"):
            export_sql(model, "postgres")
    else:
        assert_agrees(engine, [model], X)


def test_awkward_names_and_labels_stay_text(engine):
    X = pd.DataFrame(np.eye(len(AWKWARD), dtype=bool), columns=AWKWARD)
    model = ID3Classifier().fit(X, AWKWARD)
    assert model.predict(X).tolist() == AWKWARD
    assert_agrees(engine, [model], X)


@pytest.mark.parametrize(
    "labels", [["", "a"], [False, True], [0, 1], [-(2**63), 2**63 - 1], [0.0, -3.0]]
)
def test_labels_of_each_type(engine, labels):
    X = frame(["a", "b", "b", "b"])
    y = np.repeat(labels, 2)
    model = ID3Classifier().fit(X, y)
    options = [{}, *({"probability_of": label} for label in labels)]
    expressions = [export_sql(model, engine.dialect, **option) for option in options]
    predicted, first, second = engine.evaluate(expressions, X)
    assert predicted == model.predict(X).tolist()
    assert first == [1, 1 / 3, 1 / 3, 1 / 3]
    assert second == [0, 2 / 3, 2 / 3, 2 / 3]
    assert {type(p) for p in first + second} == {float}
    if engine.dialect != "sqlite":
        assert {type(p) for p in predicted} == {type(labels[0])}


def test_columns_without_names(engine):
    X = np.random.default_rng(0).normal(size=(20, 3))
    assert_agrees(engine, [memorizer(X)], X)


def test_the_expression_needs_no_parentheses(engine):
    X = frame([1.0, 2.0])
    models = [ID3Regressor().fit(X, y) for y in ([-2, -2], [-2, 3])]
    expressions = [f"1-{export_sql(model, engine.dialect)}*2" for model in models]
    assert engine.evaluate(expressions, X) == [[5, 5], [5, -5]]


@pytest.mark.parametrize("values", [["a", "b"], [1.0, 2.0]])
def test_an_absent_column_is_an_error(engine, values):
    X = pd.DataFrame({"outlook": values})
    sql = export_sql(memorizer(X), engine.dialect)
    with pytest.raises(Exception, match=r"(no such column|column|name)\W+outlook"):
        engine.evaluate([sql], X.rename(columns={"outlook": "outlok"}))


def test_a_thousand_leaves_and_depth_forty(engine):
    X, _ = mixed_table(0, 2800, times=True)
    y = np.random.default_rng(0).integers(0, 3, len(X))
    model = ID3Classifier(
        criterion="gain_ratio", categorical_split="grouped", max_depth=120
    ).fit(X, y)
    assert model.get_n_leaves() >= 1000
    assert model.get_depth() >= 40
    assert_agrees(engine, [model], new_rows(0, X))


def test_hundreds_of_long_value_lists(engine):
    X = pd.MultiIndex.from_product([range(150), list("abcdefghijklmnop")]).to_frame()
    X.columns = ["group", "letter"]
    rng = np.random.default_rng(0)
    halves = rng.permuted(np.tile(np.arange(16) % 2, (150, 1)), axis=1).ravel()
    model = ID3Regressor(categorical_split="grouped").fit(X, 9 * X["group"] + halves)
    assert export_sql(model).count(" IN (") >= 250
    assert_agrees(engine, [model], X)


def test_a_chain_deeper_than_any_parser_goes(engine):
    X = frame(np.arange(1200.0))
    model = ID3Classifier().fit(X, np.arange(1200) % 2)
    assert model.get_depth() > 1000
    assert_agrees(engine, [model], frame([*X["x"], np.nan]))
