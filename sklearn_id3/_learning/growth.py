"""Direct the growth of a tree, on one thread or several."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from .._tree.ragged import Ragged
from .._tree.tree import Tree
from .dataset import Dataset, Examples, Map
from .grower import PENDING, Grower
from .records import assemble
from .settings import Settings
from .sharing import grow_in_pool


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
        pieces = grow_in_pool(dataset, settings, root, pool, n_threads)
    arrays = assemble(pieces, examples.classes is None, map_, n_threads)
    _add_neighbours(dataset, arrays["feature"], arrays["cuts"], map_)
    return Tree(examples.features, examples.classes, **arrays)


def let_signals_in() -> None:
    """Do nothing: entering any Python function lets a pending Ctrl-C be raised."""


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
