"""Grow trees on parts of the examples, and see where the other parts end."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._tree.tree import Tree
from ..examples import Examples
from ..growing.grow import grow_dataset
from ..growing.recount import route
from ..growing.threads import Threads
from ..presort.dataset import Dataset
from ..settings import Settings
from .held_out import HeldOut


class Fold(NamedTuple):
    """The share of each example that is trained on, and that is held out.

    A share is true or false, unless an example is a count of rows.
    """

    train: NDArray[np.bool_] | NDArray[np.float64]
    test: NDArray[np.bool_] | NDArray[np.float64]


class GrownFold(NamedTuple):
    trees: Sequence[Tree]
    """One for each choice of settings."""
    held_out: HeldOut


def grow_folds(
    examples: Examples,
    choices: Callable[[float], Sequence[Settings]],
    folds: Sequence[Fold],
    threads: Threads,
) -> tuple[list[Tree], list[GrownFold]]:
    """Return the trees of all the rows, and those of each fold. Nothing sorts twice.

    `choices` gives the settings for a share of the rows.
    """
    examples = examples.ranked()
    dataset = Dataset(examples, threads.map)

    def grow_on(share: NDArray[Any], settings: Settings) -> Tree:
        rows = dataset.take(share > 0, _scaled(examples, share))
        return grow_dataset(rows, settings, threads.within_task())

    def hold_out(fold: Fold, trees: list[Tree]) -> GrownFold:
        rows = _scaled(examples, fold.test).take(np.flatnonzero(fold.test))
        nodes = np.array([route(tree, rows) for tree in trees])
        return GrownFold(trees, HeldOut.of(nodes, rows))

    shares = [np.ones(len(examples.targets), bool), *(fold.train for fold in folds)]
    settings = [choices(np.average(share, weights=examples.sizes)) for share in shares]
    tasks = [(s, x) for s, own in zip(shares, settings, strict=True) for x in own]
    grown = iter(threads.map_long(grow_on, tasks))
    whole, *parts = [list(islice(grown, len(own))) for own in settings]
    return whole, list(threads.map(hold_out, folds, parts))


def _scaled(examples: Examples, shares: NDArray[Any]) -> Examples:
    if shares.dtype == bool:
        return examples
    assert examples.sizes is not None
    assert examples.weights is not None
    # Whole counts stay whole, though a share is rounded.
    sizes = np.round(examples.sizes * shares)
    squared = examples.squared_weights
    return replace(
        examples,
        sizes=sizes,
        weights=examples.weights / examples.sizes * sizes,
        squared_weights=None if squared is None else squared / examples.sizes * sizes,
    )
