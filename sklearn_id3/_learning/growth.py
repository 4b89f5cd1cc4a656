"""Direct the growth of a tree, on one thread or several."""

import threading
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._tree.ragged import Ragged
from .._tree.tree import Tree
from .dataset import Dataset, Examples, Map
from .grower import PENDING, Grower
from .records import Piece, assemble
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
    map_: Map = map if pool is None else pool.map
    dataset = Dataset(examples, map_)
    if pool is None:
        pieces = [Grower(dataset, settings, let_signals_in).grow(root, True)[0]]
    else:
        pieces = _grow_in_pool(dataset, settings, root, pool, n_threads)
    arrays = assemble(pieces, examples.classes is None, map_, n_threads)
    _add_neighbours(dataset, arrays["feature"], arrays["cuts"], map_)
    return Tree(examples.features, examples.classes, **arrays)


def let_signals_in() -> None:
    """Do nothing: entering any Python function lets a pending Ctrl-C be raised."""


def _grow_in_pool(
    dataset: Dataset,
    settings: Settings,
    root: NDArray[Any],
    pool: ThreadPoolExecutor,
    n_threads: int,
) -> list[Piece]:
    pieces: dict[int, list[Piece]] = {}  # by the position where they start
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
        piece, children = growers[thread].grow(nodes, to_the_leaves=is_small)
        pieces.setdefault(nodes["start"][0], []).append(piece)
        return children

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
    return [piece for start in sorted(pieces) for piece in pieces[start]]


def _batches(nodes: NDArray[Any], task_rows: int) -> list[NDArray[Any]]:
    """Cut siblings into tasks: a large one alone, small neighbours together."""
    is_large = nodes["end"] - nodes["start"] > task_rows
    differs = np.diff(nodes["start"] // task_rows) != 0
    cuts = np.flatnonzero(differs | is_large[1:]) + 1
    return np.split(nodes, cuts) if len(nodes) else []


def _add_neighbours(
    dataset: Dataset, feature: NDArray[np.int32], cuts: Ragged, map_: Map
) -> None:
    """Note the training values on either side of each threshold, for printing it."""
    if not len(cuts.items):
        return
    slots = dataset.slot[feature[cuts.owners]]
    thresholds, above = cuts.items["threshold"], np.empty(len(slots), np.intp)

    def search(slot: int) -> None:
        own = slots == slot
        above[own] = dataset.sorted_values[slot].searchsorted(thresholds[own], "right")

    list(map_(search, np.unique(slots)))
    cuts.items["below"] = dataset.sorted_values[slots, above - 1]
    cuts.items["above"] = dataset.sorted_values[slots, above]
