"""Direct the growth of a tree, on one thread or several."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._tree.ragged import Ragged
from .._tree.tree import Tree
from .dataset import Dataset, Examples, Map
from .grower import PENDING, Grower
from .records import assemble
from .settings import Settings
from .sharing import SharedGrowth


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
        pieces = SharedGrowth(dataset, settings, pool, n_threads).grow(root)
    # Each stage lets go of its memory for the next: fresh pages are slow to get.
    slot, sorted_values = dataset.slot, dataset.sorted_values
    del dataset
    arrays = assemble(pieces, examples.classes is None, map_, n_threads)
    del pieces
    cuts = arrays["cuts"]
    if len(cuts.items):
        _add_neighbours(cuts, slot[arrays["feature"][cuts.owners]], sorted_values, map_)
    return Tree(examples.features, examples.classes, **arrays)


def let_signals_in() -> None:
    """Do nothing: entering any Python function lets a pending Ctrl-C be raised."""


def _add_neighbours(
    cuts: Ragged, slots: NDArray[np.int32], sorted_values: NDArray[Any], map_: Map
) -> None:
    """Note the training values on either side of each threshold, for printing it."""
    thresholds, above = cuts.items["threshold"], np.empty(len(slots), np.intp)

    def search(slot: int) -> None:
        own = slots == slot
        above[own] = sorted_values[slot].searchsorted(thresholds[own], "right")

    list(map_(search, np.unique(slots)))
    cuts.items["below"] = sorted_values[slots, above - 1]
    cuts.items["above"] = sorted_values[slots, above]
