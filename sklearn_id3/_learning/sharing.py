"""Share the growth of one tree among threads."""

import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dataset import Dataset
from .grower import Grower
from .records import Piece
from .settings import Settings

# Threads share a tree in about this many pieces each, so that they finish together.
_TASKS_PER_THREAD = 16
# Handing over fewer cells, rows times columns, costs more than it saves.
_LEAST_TASK_CELLS = 50_000

Nodes = NDArray[Any]  # of dtype PENDING: siblings, from left to right


def grow_in_pool(
    dataset: Dataset,
    settings: Settings,
    root: Nodes,
    pool: ThreadPoolExecutor,
    n_threads: int,
) -> list[Piece]:
    """Grow large nodes a step at a time and small ones whole; list the pieces."""
    pieces: dict[int, list[Piece]] = {}  # by the position where they start
    growers: dict[int, Grower] = {}
    tasks: deque[Future[None]] = deque()
    abandoned = threading.Event()
    task_rows = 1 + max(
        dataset.n_rows // (_TASKS_PER_THREAD * n_threads),
        _LEAST_TASK_CELLS // len(dataset.examples.features),
    )

    def stop_if_abandoned() -> None:
        if abandoned.is_set():
            raise InterruptedError

    def run(nodes: Nodes) -> None:
        thread = threading.get_ident()
        if thread not in growers:
            growers[thread] = Grower(dataset, settings, stop_if_abandoned)
        while True:
            is_small = _largest(nodes) <= task_rows
            piece, children = growers[thread].grow(nodes, to_the_leaves=is_small)
            pieces.setdefault(nodes["start"][0], []).append(piece)
            if not len(children):
                return
            # Queued, a long chain of large nodes would finish last, on one thread.
            nodes, *rest = sorted(_batches(children, task_rows), key=_largest)[::-1]
            tasks.extend([pool.submit(run, batch) for batch in rest])

    try:
        tasks.append(pool.submit(run, root))
        while tasks:
            # The timeout lets Ctrl-C in on Windows.
            if wait([tasks[0]], timeout=0.2).done:
                tasks.popleft().result()
    finally:
        abandoned.set()
    return [piece for start in sorted(pieces) for piece in pieces[start]]


def _largest(nodes: Nodes) -> int:
    return int((nodes["end"] - nodes["start"]).max())


def _batches(nodes: Nodes, task_rows: int) -> list[Nodes]:
    """Cut siblings into tasks: a large one alone, small neighbours together."""
    is_large = nodes["end"] - nodes["start"] > task_rows
    differs = np.diff(nodes["start"] // task_rows) != 0
    return np.split(nodes, np.flatnonzero(differs | is_large[1:]) + 1)
