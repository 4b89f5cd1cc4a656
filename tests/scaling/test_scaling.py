"""The recipes of docs/scaling.md on real engines; its Python blocks run as written."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from tables import SPLITS, mixed_table

from sklearn_id3 import ID3Classifier, PrunedID3Classifier, export_text

PAGE = Path(__file__).parents[2] / "docs" / "scaling.md"
LEARNERS = [ID3Classifier, PrunedID3Classifier]


def run_example(containing, **names):
    """Run the page's one Python block that holds these words; return its variables."""
    blocks = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    (block,) = [block for block in blocks if containing in block]
    exec(block, names)
    return names


def assert_same_tree(model, other, X):
    assert model.get_n_leaves() > 3
    assert export_text(model) == export_text(other)
    assert_array_equal(model.apply(X), other.apply(X))
    assert_allclose(model.predict_proba(X), other.predict_proba(X), rtol=1e-12)


@pytest.fixture(scope="module")
def table():
    """A table with gaps and noisy labels, whose rows repeat."""
    X, y = mixed_table(0, 6000)
    X = X.rename(columns={"count": "visits"})  # the engines call their tally "count"
    return X.assign(size=X["size"].round(), play=np.array(["no", "yes", "late"])[y])


@pytest.fixture(scope="module")
def days(table, spark):
    """The table in Spark, in several partitions."""
    pa = pytest.importorskip("pyarrow")
    return spark.createDataFrame(pa.Table.from_pandas(table)).repartition(3)


def assert_counts_train_the_same_tree(model, counts, table):
    X = table.drop(columns="play")
    assert len(counts) < len(table) / 2
    counted = clone(model).fit(counts[X.columns], counts["play"], counts["count"])
    assert_same_tree(counted, model.fit(X, table["play"]), X)


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("learner", LEARNERS)
def test_counts_from_duckdb(table, learner, split):
    duckdb = pytest.importorskip("duckdb")
    with duckdb.connect() as db:
        db.register("days", table)
        counts = db.sql("SELECT *, count(*) AS count FROM days GROUP BY ALL").df()
    model = learner(categorical_split=split, min_samples_leaf=3)
    assert_counts_train_the_same_tree(model, counts, table)


def test_fit_table_on_parquet(table, tmp_path):
    pytest.importorskip("pyarrow")
    table.to_parquet(tmp_path / "days.parquet")
    model = run_example("fit_table", source=tmp_path)["model"]
    X = table.drop(columns="play")
    assert_same_tree(model, clone(model).fit(X, table["play"]), X)


@pytest.mark.engines
def test_scoring_in_spark(table, days):
    X = table.drop(columns="play")
    model = ID3Classifier().fit(X[:200], table["play"][:200])
    scored = run_example("withColumn", days=days, model=model)["scored"].toPandas()
    assert len(scored) == len(table)
    assert scored["prediction"].tolist() == model.predict(scored[X.columns]).tolist()


@pytest.mark.engines
def test_search_on_dask(cluster):
    X, y = mixed_table(0, 500, times=True)
    remote = run_example("dask", cluster=cluster, X=X, y=y)["search"]
    groups = cluster.scheduler.task_prefixes.values()
    assert any("fit_and_score" in group.name for group in groups)

    local = clone(remote).set_params(n_jobs=None).fit(X, y)
    remote_scores, local_scores = (
        pd.DataFrame(search.cv_results_).filter(like="test_score")
        for search in (remote, local)
    )
    pd.testing.assert_frame_equal(remote_scores, local_scores, check_exact=True)
    assert remote.best_params_ == local.best_params_
    assert_same_tree(remote.best_estimator_, local.best_estimator_, X)
