"""`fit_table` on local Spark."""

import numpy as np
import pytest
from table_cases import (
    ODD_NAMES,
    assert_same_model,
    fit_in_memory,
    labelled,
    pa,
    with_amounts,
    write_parts,
)

from sklearn_id3 import ID3Classifier, ID3Regressor, fit_table
from sklearn_id3._tables.growing import by_passes

pytestmark = pytest.mark.engines
TREE = ID3Classifier(max_depth=3)


def to_spark(spark, table, n_partitions=2):
    rows = pa.Table.from_pandas(table, preserve_index=False)
    plain = rows.rename_columns([f"c{j}" for j in range(rows.num_columns)])
    return spark.createDataFrame(plain).repartition(n_partitions).toDF(*table.columns)


def n_cached(spark):
    return spark.sparkContext._jsc.getPersistentRDDs().size()


@pytest.mark.parametrize(
    ("estimator", "make_table", "memory", "n_partitions"),
    [(TREE, labelled, "1GB", 7), (ID3Regressor(max_depth=3), with_amounts, "40kB", 2)],
)
def test_the_tree_of_fit(spark, estimator, make_table, memory, n_partitions):
    table = make_table()
    zone = spark.conf.get("spark.sql.session.timeZone")
    table["day"] = table["day"].dt.tz_localize("UTC").dt.tz_convert(zone)
    table.columns = [*ODD_NAMES, "y"]
    table["w"] = np.arange(len(table)) % 4 * 0.75
    frame = to_spark(spark, table, n_partitions)
    model = fit_table(estimator, frame, "y", sample_weight="w", memory=memory)
    assert_same_model(model, fit_in_memory(estimator, table, "w"))
    assert n_cached(spark) == 0


def test_bins_are_those_of_parquet(spark, tmp_path):
    folder = write_parts(
        labelled(n_rows=12_000).drop(columns=["day", "wait"]), tmp_path
    )
    model = fit_table(TREE, spark.read.parquet(str(folder)), "y", max_bins=16, memory=1)
    assert_same_model(model, fit_table(TREE, folder, "y", max_bins=16))


def test_bad_data_is_told_as_on_one_machine(spark):
    rows = spark.range(0, 6000, 1, 2)
    frame = rows.selectExpr("concat('u', id) AS who", "id % 2 AS y")
    with pytest.raises(ValueError, match="^Column 'who' has .* too many categories"):
        fit_table(TREE, frame, "y", memory="100kB")
    with pytest.raises(ValueError, match="source is empty"):
        fit_table(TREE, frame.where("false"), "y")


def test_ctrl_c_leaves_nothing_cached(spark, monkeypatch):
    def interrupt(*arguments):
        assert n_cached(spark) == 1
        raise KeyboardInterrupt

    monkeypatch.setattr(by_passes, "split_counts", interrupt)
    frame = spark.range(0, 60, 1, 1).selectExpr("id % 5 AS x", "id % 2 AS y")
    with pytest.raises(KeyboardInterrupt):
        fit_table(TREE, frame, "y", memory=1)
    assert n_cached(spark) == 0
