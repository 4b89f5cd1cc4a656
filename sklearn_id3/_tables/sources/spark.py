"""A Spark DataFrame. Each partition is a task, and further tasks merge the results.

Everything goes through ``mapInArrow``, with objects pickled into a column. RDDs would
start a second set of Python workers, each with its own imports.
"""

import math
import pickle
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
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

_MERGED_AT_ONCE = 4
_SECONDS_BETWEEN_REPORTS = 0.5


class SparkFrame:
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self.names: list[Hashable] = frame.columns

    def select(self, names: Sequence[Hashable]) -> "Partitions":
        # By position, no name can be taken for a path, or for one in another case.
        renamed = self._frame.toDF(*(f"c{j}" for j in range(len(self.names))))
        frame = renamed.select([f"c{self.names.index(name)}" for name in names])
        return Partitions(frame, frame.rdd.getNumPartitions(), iter)


@dataclass(frozen=True)
class Partitions:
    frame: Any
    count: int
    read: Callable[[Iterable[Any]], Iterable[Any]]
    """Turns a partition's Arrow batches into the batches that jobs take."""

    def fold(self, job: Job[Result], report: Report) -> Result:
        context = self.frame.sparkSession.sparkContext
        n_rows = context.accumulator(0)

        def counted(batch: Any) -> Any:
            n_rows.add(0 if isinstance(batch, Exception) else len(batch))
            return batch

        results = self._map(lambda own: [run_remotely(job, map(counted, own))])
        while results.count > _MERGED_AT_ONCE:
            count = math.ceil(results.count / _MERGED_AT_ONCE)
            fewer = Partitions(results.frame.repartition(count), count, _unpickled)
            results = fewer._map(partial(_merge_any, job))
        with _watching(n_rows, report):
            rows = results.frame.collect()
        merged = _merge_any(job, (pickle.loads(row[0]) for row in rows))
        return raise_if_error(merged[0]) if merged else job.run([])

    @contextmanager
    def encoded(self, encode: Encode, *, keep: bool) -> Iterator["Partitions"]:
        read = self.read
        if not keep:
            yield replace(self, read=lambda own: encode_remotely(encode, read(own)))
            return
        kept = self._map(partial(encode_remotely, encode))
        kept.frame.persist()
        try:
            yield kept
        finally:
            kept.frame.unpersist(blocking=True)

    def _map(self, work: Callable[[Iterable[Any]], Iterable[Any]]) -> "Partitions":
        read = self.read

        def pickled(batches: Iterable[Any]) -> Iterator[Any]:
            for item in work(read(batches)):
                yield pa.record_batch({"item": [pickle.dumps(item, protocol=5)]})

        frame = self.frame.mapInArrow(pickled, "item binary")
        return Partitions(frame, self.count, _unpickled)


def _unpickled(batches: Iterable[Any]) -> Iterator[Any]:
    return (pickle.loads(item.as_buffer()) for batch in batches for item in batch[0])


def _merge_any(job: Job[Any], results: Iterable[Any]) -> list[Any]:
    """Return one result, or none of none. Just two are unpickled at a time."""
    merged: list[Any] = []
    for result in results:
        merged = [merge_remotely(job, *merged, result)]
    return merged


@contextmanager
def _watching(n_rows: Any, report: Report) -> Iterator[None]:
    """Report an accumulator's rise, which comes as tasks end."""
    is_over = Event()

    def watch() -> None:
        n_reported = 0
        while not is_over.wait(_SECONDS_BETWEEN_REPORTS):
            n_done = n_rows.value
            report(n_done - n_reported)
            n_reported = n_done

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()
