"""`fit_table` beside MLlib's tree, in one local Spark session."""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter

from benchmarks.report import Row, against, duration, table
from benchmarks.scaling.parquet import TREE, write
from sklearn_id3 import fit_table

N_CORES, N_ROUNDS = 2, 3


@table(
    "Spark, W2, from a Parquet DataFrame to a model",
    ["Fit", "Clock", "`fit_table`", "MLlib", "Ratio", "Target"],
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
            ours = _measure(lambda: fit_table(TREE, frame, "y", progress=False))
            theirs = _measure(lambda: peer.fit(assembler.transform(frame)))
            for clock, one, other in zip(("Elapsed", "CPU"), ours, theirs, strict=True):
                times = duration(one), duration(other)
                yield [str(i + 1), clock, *times, *against(one / other, at_most=1)]


def _measure(call: Callable[[], object]) -> tuple[float, float]:
    """Return the elapsed time, and the CPU of this process, Java and the workers."""
    import psutil

    def cpu() -> float:
        own = psutil.Process()
        return sum(sum(p.cpu_times()[:4]) for p in [own, *own.children(recursive=True)])

    start, cpu_before = perf_counter(), cpu()
    call()
    return perf_counter() - start, cpu() - cpu_before
