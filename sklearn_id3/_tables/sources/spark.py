"""A Spark DataFrame. Each partition is a task, and ``treeReduce`` merges results."""

import math
import pickle
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Event, Thread
from typing import Any

import pyarrow as pa

from .source import (
    Encode,
    Job,
    Report,
    Result,
    encode_remotely,
    merge_remotely,
    raise_if_error,
    run_remotely,
)

_SECONDS_BETWEEN_REPORTS = 0.5


class SparkFrame:
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self.names: list[Hashable] = frame.columns

    def select(self, names: Sequence[Hashable]) -> "ArrowPartitions":
        # By position, no name can be taken for a path, or for one in another case.
        renamed = self._frame.toDF(*(f"c{j}" for j in range(len(self.names))))
        places = [f"c{self.names.index(name)}" for name in names]
        return ArrowPartitions(renamed.select(places))


@dataclass(frozen=True)
class ArrowPartitions:
    frame: Any

    def fold(self, job: Job[Result], report: Report) -> Result:
        with _reporting(self.frame.sparkSession.sparkContext, job, report) as run:
            return _reduce(job, self._map(run))

    @contextmanager
    def encoded(self, encode: Encode, *, keep: bool) -> Iterator["EncodedPartitions"]:
        from pyspark import StorageLevel

        batches = self._map(partial(encode_remotely, encode))
        if keep:
            batches.persist(StorageLevel.MEMORY_AND_DISK)
        try:
            yield EncodedPartitions(batches)
        finally:
            batches.unpersist(blocking=True)

    def _map(self, work: Any) -> Any:
        """Return an RDD of what `work` makes of each partition's Arrow batches."""

        def pickled(batches: Iterable[Any]) -> Iterator[Any]:
            for item in work(batches):
                yield pa.record_batch({"item": [pickle.dumps(item, protocol=5)]})

        items = self.frame.mapInArrow(pickled, "item binary")
        return items.rdd.map(lambda row: pickle.loads(row[0]))


@dataclass(frozen=True)
class EncodedPartitions:
    batches: Any

    def fold(self, job: Job[Result], report: Report) -> Result:
        with _reporting(self.batches.context, job, report) as run:
            return _reduce(job, self.batches.mapPartitions(run))


@contextmanager
def _reporting(context: Any, job: Job[Any], report: Report) -> Iterator[Any]:
    """Yield what runs the job on a partition, and report rows as tasks end."""
    n_rows, is_over = context.accumulator(0), Event()

    def counted(batch: Any) -> Any:
        n_rows.add(0 if isinstance(batch, Exception) else len(batch))
        return batch

    def watch() -> None:
        n_reported = 0
        while not is_over.wait(_SECONDS_BETWEEN_REPORTS):
            n_done = n_rows.value
            report(n_done - n_reported)
            n_reported = n_done

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield lambda batches: [run_remotely(job, map(counted, batches))]
    finally:
        is_over.set()
        watcher.join()


def _reduce(job: Job[Result], results: Any) -> Result:
    n_partitions = results.getNumPartitions()
    if n_partitions == 0:
        return job.run([])
    # This deep, the driver is sent just a few results, however many there were.
    depth = max(math.ceil(math.log(n_partitions, 4)), 1)
    result: Result = raise_if_error(
        results.treeReduce(partial(merge_remotely, job), depth)
    )
    return result
