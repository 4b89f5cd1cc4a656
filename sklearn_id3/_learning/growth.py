"""Direct the growth of a tree, on one thread or several."""

import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._tree.ragged import Ragged
from .._tree.tree import NODE_ARRAYS, Tree
from .dataset import Dataset, Examples
from .grower import PENDING, Grower
from .settings import Settings

# Threads share a tree in about this many pieces each, so that they finish together.
_TASKS_PER_THREAD = 16


def grow(
    examples: Examples,
    settings: Settings,
    pool: ThreadPoolExecutor | None = None,
    n_threads: int = 1,
) -> Tree:
    """Grow a tree. It is the same with or without a pool of `n_threads` threads."""
    root = np.array([(0, len(examples.targets), 0)], PENDING)
    if pool is None:
        grower = Grower(Dataset(examples), settings, let_signals_in)
        grower.grow(root, to_the_leaves=True)
        return _assemble(examples, [grower])
    dataset = Dataset(examples, pool.map)
    return _assemble(examples, _grow_in_pool(dataset, settings, root, pool, n_threads))


def let_signals_in() -> None:
    """Do nothing: entering any Python function lets a pending Ctrl-C be raised."""


def _grow_in_pool(
    dataset: Dataset,
    settings: Settings,
    root: NDArray[Any],
    pool: ThreadPoolExecutor,
    n_threads: int,
) -> list[Grower]:
    growers: dict[int, Grower] = {}
    abandoned = threading.Event()
    task_rows = dataset.n_rows // (_TASKS_PER_THREAD * n_threads) + 1

    def stop_if_abandoned() -> None:
        if abandoned.is_set():
            raise InterruptedError

    def run(nodes: NDArray[Any]) -> NDArray[Any]:
        thread = threading.get_ident()
        if thread not in growers:
            growers[thread] = Grower(dataset, settings, stop_if_abandoned)
        is_small = nodes["end"][0] - nodes["start"][0] <= task_rows
        return growers[thread].grow(nodes, to_the_leaves=is_small)

    try:
        running = {pool.submit(run, root)}
        while running:
            # The timeout lets Ctrl-C in on Windows.
            done, running = wait(running, timeout=0.2, return_when=FIRST_COMPLETED)
            for task in done:
                batches = _batches(task.result(), task_rows)
                running.update(pool.submit(run, batch) for batch in batches)
    finally:
        abandoned.set()
    return list(growers.values())


def _batches(nodes: NDArray[Any], task_rows: int) -> Iterator[NDArray[Any]]:
    """Yield each large node alone, then the small ones, a task's worth at a time."""
    n_rows = nodes["end"] - nodes["start"]
    is_large = n_rows > task_rows
    yield from nodes[is_large, np.newaxis]
    if not is_large.all():
        task = np.cumsum(n_rows[~is_large]) // task_rows
        yield from np.split(nodes[~is_large], np.flatnonzero(np.diff(task)) + 1)


def _assemble(examples: Examples, growers: list[Grower]) -> Tree:
    """Number the nodes by depth, then position, whichever thread grew them."""
    records, cuts, routes, class_weights = (
        np.concatenate(parts) if len(parts) > 1 else parts[0]
        for parts in zip(*(grower.harvest() for grower in growers), strict=True)
    )
    order = (records["depth"].astype(np.int64) << 32 | records["start"]).argsort()
    nodes = records.take(order)
    return Tree(
        examples.features,
        examples.classes,
        **{name: nodes[name].copy() for name in NODE_ARRAYS},
        cuts=Ragged.from_lengths(records["n_cuts"], cuts).take(order),
        routes=Ragged.from_lengths(records["n_routes"], routes).take(order),
        class_weights=Ragged.from_lengths(
            records["n_class_weights"], class_weights
        ).take(order),
        estimates=nodes["mean"][:, None].copy() if examples.classes is None else None,
    )
