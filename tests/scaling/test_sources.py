"""The sources that this process reads: Parquet, pyarrow's datasets and DuckDB."""

import numpy as np
import pandas as pd
import pytest
from table_cases import (
    ODD_NAMES,
    assert_same_model,
    fit_in_memory,
    labelled,
    pa,
    pq,
    write_parts,
)

from sklearn_id3 import ID3Classifier, fit_table

ds = pytest.importorskip("pyarrow.dataset")
duckdb = pytest.importorskip("duckdb")

TREE = ID3Classifier(max_depth=3)
SOURCES = {
    "folder": lambda folder, table: folder,
    "glob": lambda folder, table: f"{folder}/part-*.parquet",
    "dataset": lambda folder, table: ds.dataset(folder),
    "dataset in memory": lambda folder, table: ds.dataset(pa.Table.from_pandas(table)),
    "duckdb": lambda folder, table: duckdb.connect().from_df(table),
}


@pytest.mark.parametrize("memory", [1, "1GB"])
@pytest.mark.parametrize("source", SOURCES)
def test_each_source_keeps_names_as_text(source, memory, tmp_path):
    table = labelled()
    table.columns = [*ODD_NAMES, "y"]
    opened = SOURCES[source](write_parts(table, tmp_path), table)
    model = fit_table(TREE, opened, "y", memory=memory)
    assert_same_model(model, fit_in_memory(TREE, table))


def test_columns_are_taken_in_the_order_given(tmp_path):
    table, columns = labelled(), ["size", "day", "colour"]
    model = fit_table(TREE, write_parts(table, tmp_path), "y", columns=columns)
    assert_same_model(model, fit_in_memory(TREE, table[[*columns, "y"]]))


def test_a_filtered_dataset(tmp_path):
    table = labelled()
    dataset = ds.dataset(write_parts(table, tmp_path)).filter(ds.field("flag"))
    wanted = fit_in_memory(TREE, table[table["flag"]])
    assert_same_model(fit_table(TREE, dataset, "y"), wanted)


def test_text_as_views():
    table = pd.DataFrame(
        {"x": ["a", "b", None, "a"], "y": list("uvvu"), "w": [1, 2, 0, 1]}
    )
    views = {
        name: pa.array([*table[name]], pa.string_view(), from_pandas=True)
        for name in "xy"
    }
    dataset = ds.dataset(pa.table(views | {"w": table["w"]}))
    model = fit_table(TREE, dataset, "y", sample_weight="w")
    assert_same_model(model, fit_in_memory(TREE, table, "w"))


def test_folder_names_are_columns_and_row_labels_are_not(tmp_path):
    table = labelled().sample(frac=1, random_state=0)
    table.to_parquet(tmp_path, partition_cols=["shape"])
    (tmp_path / "_SUCCESS").touch()
    table["shape"] = table.pop("shape")
    for source in (tmp_path, ds.dataset(tmp_path, partitioning="hive")):
        assert_same_model(fit_table(TREE, source, "y"), fit_in_memory(TREE, table))


def test_files_may_differ_in_types_that_mean_the_same(tmp_path):
    parts = [
        {"n": [1, 2, 3], "text": pa.nulls(3), "y": [0, 1, 1]},
        {"y": [0.0, 1, 0], "n": [1.5, None, 7], "text": ["a", "b", "b"]},
        {
            "n": pa.nulls(2),
            "text": pa.array(["c", "a"]).dictionary_encode(),
            "y": [0, 1],
        },
    ]
    for i, part in enumerate(parts):
        pq.write_table(pa.table(part), tmp_path / f"{i}.parquet")
    whole = pd.DataFrame(
        {
            "n": [1, 2, 3, 1.5, np.nan, 7, np.nan, np.nan],
            "text": [None, None, None, "a", "b", "b", "c", "a"],
            "y": [0.0, 1, 1, 0, 1, 0, 0, 1],
        }
    )
    assert_same_model(fit_table(TREE, tmp_path, "y"), fit_in_memory(TREE, whole))


def test_duckdb_types():
    db = duckdb.connect()
    relation = db.sql(
        """SELECT (i % 7 / 4)::DECIMAL(9, 2) AS price, (i % 5)::HUGEINT AS total,
        ['S', 'M'][1 + i % 2]::ENUM('S', 'M', 'L') AS size,
        to_months(i::INT % 3) AS age,
        DATE '2024-01-01' + i::INT % 11 AS day, hash(i) % 2 = 0 AS y
        FROM range(200) AS t(i)"""
    )
    wanted = fit_in_memory(ID3Classifier(), relation.df())
    assert_same_model(fit_table(ID3Classifier(), relation, "y"), wanted)
