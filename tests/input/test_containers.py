"""The same data gives the same tree and predictions, whatever holds it."""

import datetime as dt
from copy import deepcopy
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from dateutil.parser import parse
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from tables import mixed_table

from sklearn_id3 import (
    ID3Classifier,
    OneRClassifier,
    export_rules,
    export_text,
    to_json,
)

pytestmark = pytest.mark.filterwarnings(
    "ignore:X (has|does not have valid) feature names"
)

X, y = mixed_table(0, n_rows=200, times=True)
X["whole"] = pd.array(np.where(X["size"].isna(), None, y + np.arange(200) % 3), "Int64")
TEXT = ["colour", "shape"]


def with_text(dtype):
    return X.astype(dict.fromkeys(TEXT, dtype))


def as_arrow():
    return pa.Table.from_pandas(X, preserve_index=False)


def with_arrow_text(convert):
    table = as_arrow()
    for name in TEXT:
        table = table.set_column(X.columns.get_loc(name), name, convert(table[name]))
    return table


def as_objects():
    return X.astype(object).to_numpy()


def frozen(array):
    array.setflags(write=False)
    return array


LEVELS = ["unused", "square", *"edcba", "round", "flat"]
CONTAINERS = {
    "object": lambda: X.astype(object),
    "python strings": lambda: with_text("string[python]"),
    "arrow strings": lambda: with_text("string[pyarrow]"),
    "category": lambda: with_text("category"),
    "odd levels": lambda: with_text(pd.CategoricalDtype(LEVELS, ordered=True)),
    "nullable": lambda: X.convert_dtypes(),
    "arrow dtypes": lambda: as_arrow().to_pandas(types_mapper=pd.ArrowDtype),
    "other units": lambda: X.astype({"day": "M8[s]", "wait": "m8[ns]"}),
    "sparse column": lambda: X.astype({"count": pd.SparseDtype(float)}),
    "odd index": lambda: X.set_axis(["same"] * len(X)),
    "polars": lambda: pl.from_pandas(X),
    "polars categorical": lambda: pl.from_pandas(with_text("category")),
    "polars enum": lambda: pl.from_pandas(X).cast(dict.fromkeys(TEXT, pl.Enum(LEVELS))),
    "pyarrow": as_arrow,
    "pyarrow chunks": lambda: pa.concat_tables([as_arrow()[:70], as_arrow()[70:]]),
    "pyarrow batch": lambda: as_arrow().combine_chunks().to_batches()[0],
    "pyarrow dictionary": lambda: with_arrow_text(lambda c: c.dictionary_encode()),
    "pyarrow views": lambda: with_arrow_text(
        lambda c: pa.array(c.to_pylist(), "string_view")
    ),
    "array": as_objects,
    "read-only": lambda: frozen(as_objects()),
    "strided": lambda: np.repeat(as_objects(), 2, axis=0)[::2],
    "rows": lambda: as_objects().tolist(),
    "python values": lambda: [tuple(row.values()) for row in as_arrow().to_pylist()],
}


def shape_of(model):
    tree = model.tree_
    return (
        [(feature.kind, feature.categories) for feature in tree.features],
        tree.feature.tolist(),
        tree.cuts.items.tolist(),
        tree.routes.items.tolist(),
    )


@pytest.mark.parametrize("estimator", [ID3Classifier, OneRClassifier])
@pytest.mark.parametrize("container", CONTAINERS)
def test_same_tree_and_predictions(container, estimator):
    other = CONTAINERS[container]()
    for weights in None, np.arange(len(y)) % 3:
        expected, model = (
            estimator().fit(X, y, weights),
            estimator().fit(other, y, weights),
        )
        assert shape_of(model) == shape_of(expected)
        for fitted, table in (model, other), (model, X), (expected, other):
            assert_array_equal(fitted.apply(table), expected.apply(X))


def test_the_tree_under_test_uses_every_column():
    assert set(ID3Classifier().fit(X, y).tree_.feature) == set(range(-1, X.shape[1]))


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        frozen,
        lambda a: a.astype(np.float16),
        lambda a: a.astype(np.longdouble),
        lambda a: a.astype(">f8"),
        lambda a: a.astype(np.uint8),
        lambda a: np.repeat(a, 2, axis=1)[:, ::2],
        lambda a: [[Decimal(value) for value in row] for row in a],
        lambda a: np.ma.masked_array(a),
        lambda a: np.rec.fromarrays(a.T),
    ],
)
@pytest.mark.parametrize("categorical", ["from_dtype", "all"])
def test_numeric_arrays(convert, categorical):
    numbers = np.random.default_rng(0).integers(0, 9, (200, 3)).astype(float)
    model = ID3Classifier(categorical_features=categorical)
    expected = shape_of(model.fit(numbers, y))
    assert shape_of(model.fit(convert(numbers.copy()), y)) == expected


def test_masked_cells_are_gaps():
    masked = np.ma.masked_array([[1.0], [2.0], [3.0]], [[0], [1], [0]])
    assert "x0 is missing: 1" in export_text(ID3Classifier().fit(masked, [0, 1, 0]))


def test_text_array():
    text = X[TEXT].fillna("none").to_numpy(str)
    expected = ID3Classifier().fit(text.tolist(), y)
    assert shape_of(ID3Classifier().fit(text, y)) == shape_of(expected)


def test_booleans_may_arrive_in_a_numeric_array():
    frame = X[["flag", "size"]]
    model = ID3Classifier().fit(frame, y)
    assert_array_equal(model.apply(frame.to_numpy(float)), model.apply(frame))


def test_few_rows_are_read_as_many_are():
    model = ID3Classifier().fit(X, y)
    for frame in X, CONTAINERS["odd levels"](), X.convert_dtypes():
        one_by_one = [model.apply(frame.iloc[[i]])[0] for i in range(60)]
        assert_array_equal(one_by_one, model.apply(frame)[:60])


def test_the_callers_data_is_neither_changed_nor_kept():
    frame = pd.concat([with_text("category")] * 6)
    labels, weights = np.tile(y, 6), np.arange(1200.0) % 4 + 1
    before = deepcopy((frame, labels, weights))
    model = ID3Classifier(class_weight="balanced").fit(frame, labels, weights)
    model.predict(frame)
    assert_frame_equal(frame, before[0])
    assert_array_equal(labels, before[1])
    assert_array_equal(weights, before[2])

    stored = to_json(model)
    labels[:], weights[:] = 0, 0
    assert to_json(model) == stored


DAYS = pd.to_datetime(["2024-03-01 09:00", "2024-03-02 17:30", "2024-03-03 08:00"])


@pytest.mark.parametrize(
    ("column", "threshold"),
    [
        (DAYS, "2024-03-03"),
        (DAYS.tz_localize("Asia/Tokyo"), "2024-03-03 00:00:00+09:00"),
        (
            list(DAYS.tz_localize("Asia/Tokyo").to_pydatetime()),
            "2024-03-03 00:00:00+09:00",
        ),
        (
            [dt.date(1500, 1, 1), dt.date(1500, 1, 2), dt.date(9999, 12, 31)],
            "5749-12-31",
        ),
        (pd.to_timedelta([1, 80, 150], "min"), "0 days 02:00:00"),
        (pd.to_timedelta([-200, -150, -80], "min"), "-0 days 02:00:00"),
    ],
)
def test_times_split_in_order_and_print_as_times(column, threshold):
    frame = pd.DataFrame({"t": column})
    for table in frame, pl.from_pandas(frame), pa.Table.from_pandas(frame):
        model = ID3Classifier().fit(table, [0, 0, 1])
        assert export_rules(model)["rule"][0] == f"t <= {threshold}"
        assert model.predict(frame).tolist() == [0, 0, 1]


def test_time_zones_compare_as_instants_and_never_with_naive_times():
    frame = pd.DataFrame({"t": DAYS.tz_localize("UTC")})
    model = ID3Classifier().fit(frame, [0, 0, 1])
    moved = frame.assign(t=frame["t"].dt.tz_convert("Pacific/Honolulu"))
    assert model.predict(moved).tolist() == [0, 0, 1]
    with pytest.raises(ValueError, match="'t' had a time zone"):
        model.predict(pd.DataFrame({"t": DAYS}))
    assert model.apply(pd.DataFrame({"t": [None]})).tolist() == [0]


@pytest.mark.parametrize(
    "column",
    [
        pd.period_range("2020-01", periods=4, freq="M"),
        [parse(f"2020-01-0{day}T00:00+01:00") for day in range(1, 5)],
    ],
)
def test_periods_and_dateutil_zones_split_in_order(column):
    frame = pd.DataFrame({"t": column})
    model = ID3Classifier().fit(frame, [0, 0, 1, 1])
    assert model.get_n_leaves() == 2
    assert [model.predict(frame[i : i + 1])[0] for i in range(4)] == [0, 0, 1, 1]


def test_no_printed_threshold_equals_a_float32_value_above_it():
    model = ID3Classifier().fit(np.float32([[0.1], [0.2]]), [0, 1])
    assert export_rules(model)["rule"].tolist() == ["x0 <= 0.15", "x0 > 0.15"]
