"""Measure the time and the peak memory of a call."""

import pickle
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks.speed.workloads import Table

Clock = Callable[[], float]

STATUS = Path("/proc/self/status")
CAN_MEASURE_MEMORY = STATUS.exists()


class Timed(NamedTuple):
    """The median time of a call, and what it returned."""

    seconds: float
    result: Any


def median_times(
    calls: list[Callable[[], Any]], budget: float, clock: Clock = process_time
) -> list[Timed]:
    """Time the calls in turn, round after round, until `budget` seconds are spent.

    The best time would favour short calls, which fit into a machine's quiet moments.
    """
    rounds: list[list[float]] = []
    with threadpool_limits(1):
        end = perf_counter() + budget
        while not rounds or perf_counter() < end:
            timed = [_time_once(call, clock) for call in calls]
            rounds.append([seconds for seconds, _ in timed])
    medians = map(median, zip(*rounds, strict=True))
    return [Timed(s, last.result) for s, last in zip(medians, timed, strict=True)]


def peak_bytes(fit: Callable[..., Any], table: Table) -> int:
    """Return the most memory that `fit` holds beyond its input. Linux only."""
    # A fresh process that loads the finished table has no freed memory left over
    # from building it, which the fit could reuse unseen.
    context = get_context("forkserver")
    context.set_forkserver_preload(["sklearn_id3"])
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.pickle")
        with path.open("wb") as file:
            pickle.dump(table, file, protocol=5)
        with ProcessPoolExecutor(1, mp_context=context) as pool:
            return pool.submit(_fit_and_measure, fit, path).result()


def _time_once(call: Callable[[], Any], clock: Clock) -> Timed:
    start = clock()
    result = call()
    return Timed(clock() - start, result)


def _fit_and_measure(fit: Callable[..., Any], path: Path) -> int:
    with path.open("rb") as file:
        X, y = pickle.load(file)
    with threadpool_limits(1):
        # Modules imported on first use are not a cost of the fit.
        fit(X.iloc[:20], y[:20])
        before = _status_bytes("VmRSS")
        fit(X, y)
    # getrusage would not do: its peak is inherited from the parent process.
    return _status_bytes("VmHWM") - before


def _status_bytes(field: str) -> int:
    fields = dict(line.split(":", 1) for line in STATUS.read_text().splitlines())
    return int(fields[field].removesuffix("kB")) * 1024
