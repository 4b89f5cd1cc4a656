"""`fit_table` beside MLlib's tree, in one local Spark session."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

from benchmarks.report import Row, against, duration, table
from benchmarks.scaling.parquet import TREE, write
from sklearn_id3 import fit_table

N_CORES, N_ROUNDS = 2, 3


@table(
    "Spark, W2, from a Parquet DataFrame to a model; elapsed time",
    ["Fit", "`fit_table`", "MLlib", "Ratio", "Target"],
)
def versus_mllib(folder: Path, scale: float) -> Iterator[Row]:
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.driver.memory": "2g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    files = write("W2", 1e6 * scale, folder / "W2", N_CORES)
    builder = SparkSession.builder.master(f"local[{N_CORES}]").config(map=settings)
    with builder.getOrCreate() as spark:
        frame = spark.read.parquet(str(files))
        assembler = VectorAssembler(inputCols=frame.columns[:-1], outputCol="features")
        peer = DecisionTreeClassifier(labelCol="y", maxDepth=6, impurity="entropy")
        frame.groupBy().sum().collect()  # so that neither pays for the first read
        for i in range(N_ROUNDS):
            start = perf_counter()
            fit_table(TREE, frame, "y", progress=False)
            middle = perf_counter()
            peer.fit(assembler.transform(frame))
            ours, theirs = middle - start, perf_counter() - middle
            ratio = against(ours / theirs, at_most=1)
            yield [str(i + 1), duration(ours), duration(theirs), *ratio]
