"""One pass: send the rows down the tree so far, to count some and gather others."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._learning.examples import BY_ROW, Examples
from ..._tree.tree import Tree
from ..reading.codebook import Coded, Coding
from ..reading.summaries import count_codes
from .cells import Cells, Layout

Share = Callable[[Any], Any]  # picks the rows that take part


@dataclass(frozen=True)
class Routes:
    """A tree as workers need it: without the categories' names, or its totals."""

    tree: Tree
    values: dict[int, NDArray[np.float64]]
    """By code, for the columns that it cuts."""

    @classmethod
    def of(cls, tree: Tree, codings: Sequence[Coding]) -> "Routes":
        values = {}
        for j in tree.router.used_features:
            if not tree.features[j].is_categorical:
                codes = np.append(np.arange(codings[j].n_codes - 1), -1)
                ranks = np.where(codes < 0, np.nan, codes)
                is_ranked = codings[j].bins is None
                values[j] = ranks if is_ranked else codings[j].decode(codes)
        return cls(tree, values)

    def route(self, batch: Examples) -> NDArray[np.int64]:
        router = self.tree.router
        used = [
            self.values[j].take(batch.columns[j])
            if j in self.values
            else batch.columns[j]
            for j in router.used_features
        ]
        return router.route(used, len(batch.targets))


@dataclass(frozen=True)
class Found:
    n_rows: NDArray[np.int64]
    """That end at each node."""
    cells: Cells
    gathered: list[Examples]
    """Their `positions` number their nodes among those gathered."""
    tallies: list[NDArray[np.int64]]
    """If asked for, the rows of each code of each column, and of each class."""
    checksum: int


@dataclass(frozen=True)
class PassJob:
    routes: Routes
    layout: Layout
    counted: NDArray[np.intp]
    gathered: NDArray[np.intp]
    share: Share | None
    tallies_codes: bool

    def run(self, batches: Iterable[Coded]) -> Found:
        n_nodes, layout = self.routes.tree.node_count, self.layout
        lengths = [
            *layout.n_codes,
            *([layout.n_classes + 1] if layout.n_classes else []),
        ]
        tallies = [np.zeros(n, np.int64) for n in lengths if self.tallies_codes]
        n_rows, checksum = np.zeros(n_nodes, np.int64), 0
        cells, gathered = layout.empty(len(self.counted)), []
        table_of, group_of = (
            _numbers(n, n_nodes) for n in (self.counted, self.gathered)
        )
        for batch in batches:
            for tally, codes in zip(
                tallies, [*batch.columns, batch.targets], strict=False
            ):
                tally += count_codes(codes, len(tally) - 1, "A batch")
            checksum += batch.checksum
            batch = batch if self.share is None else self.share(batch)
            ends = self.routes.route(batch)
            n_rows += np.bincount(ends, minlength=n_nodes)
            if len(self.counted):
                tables = table_of.take(ends)
                rows = np.flatnonzero(tables >= 0)
                layout.add(cells, batch, rows, tables[rows])
            if len(self.gathered):
                groups = group_of.take(ends)
                rows = np.flatnonzero(groups >= 0)
                gathered.append(
                    replace(batch, positions=groups, held_out=None).take(rows)
                )
        return Found(n_rows, cells, gathered, tallies, checksum)

    def merge(self, one: Found, other: Found) -> Found:
        return Found(
            one.n_rows + other.n_rows,
            self.layout.merge(one.cells, other.cells),
            one.gathered + other.gathered,
            list(map(np.add, one.tallies, other.tallies)),
            one.checksum + other.checksum,
        )


def join_rows(pieces: list[Examples]) -> Examples:
    """Join gathered rows, and empty the list so that they are held but once."""
    columns = list(map(np.concatenate, zip(*(p.columns for p in pieces), strict=True)))
    fields = {
        name: np.concatenate([getattr(piece, name) for piece in pieces])
        for name in BY_ROW
        if getattr(pieces[0], name) is not None
    }
    joined = replace(pieces[0], columns=columns, **fields)
    pieces.clear()
    return joined


def by_node(rows: Examples) -> Iterator[Examples]:
    """Divide joined rows among their nodes."""
    assert rows.positions is not None
    order = rows.positions.argsort(kind="stable")
    ends = np.cumsum(np.bincount(rows.positions))
    return map(replace(rows, positions=None).take, np.split(order, ends[:-1]))


def _numbers(nodes: NDArray[np.intp], n_nodes: int) -> NDArray[Any]:
    numbers = np.full(n_nodes, -1, np.min_scalar_type(-len(nodes) - 1))
    numbers[nodes] = np.arange(len(nodes))
    return numbers
