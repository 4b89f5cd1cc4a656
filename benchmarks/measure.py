"""Measure the time and the peak memory of a call."""

import pickle
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits
from workloads import Table

STATUS = Path("/proc/self/status")
CAN_MEASURE_MEMORY = STATUS.exists()


class Timed(NamedTuple):
    """The best time of a call, and what it returned."""

    seconds: float
    result: Any


def best_time(call: Callable[[], Any], budget: float) -> Timed:
    """Time a call three times, or fewer once `budget` seconds are spent.

    A short call is repeated until it has filled a tenth of the budget.
    """
    best, spent, runs = float("inf"), 0.0, 0
    with threadpool_limits(1):
        while spent < (budget if runs < 3 else budget / 10):
            seconds, result = _time_once(call)
            best, spent, runs = min(best, seconds), spent + seconds, runs + 1
    return Timed(best, result)


def best_times(calls: list[Callable[[], Any]], budget: float) -> list[Timed]:
    """Time calls in turn, so that a slow spell of the machine touches them all alike.

    There are three rounds, and more until `budget` seconds are spent.
    """
    best = [Timed(float("inf"), None)] * len(calls)
    rounds, end = 0, perf_counter() + budget
    with threadpool_limits(1):
        while rounds < 3 or perf_counter() < end:
            for i, call in enumerate(calls):
                seconds, result = _time_once(call)
                best[i] = Timed(min(seconds, best[i].seconds), result)
            rounds += 1
    return best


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


def _time_once(call: Callable[[], Any]) -> Timed:
    start = perf_counter()
    result = call()
    return Timed(perf_counter() - start, result)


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
