"""A list of records for each node, stored flat."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# `layout.pxd` holds the matching C structs.
CUT = np.dtype([("threshold", "f8"), ("below", "f8"), ("above", "f8")])
ROUTE = np.dtype([("code", "i4"), ("branch", "i4")])
CLASS_WEIGHT = np.dtype([("label", "i4"), ("weight", "f8")])


@dataclass(frozen=True, eq=False)
class Ragged:
    """``ragged[node]`` is ``items[offsets[node]:offsets[node + 1]]``."""

    offsets: NDArray[np.int64]
    items: NDArray[Any]

    @classmethod
    def from_lengths(cls, lengths: Any, items: NDArray[Any]) -> "Ragged":
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=offsets[1:])
        return cls(offsets, items)

    @classmethod
    def join(cls, parts: Sequence["Ragged"]) -> "Ragged":
        lengths = np.concatenate([part.lengths for part in parts])
        return cls.from_lengths(lengths, np.concatenate([part.items for part in parts]))

    def __getitem__(self, node: int) -> NDArray[Any]:
        return self.items[self.offsets[node] : self.offsets[node + 1]]

    @property
    def lengths(self) -> NDArray[np.int64]:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def owners(self) -> NDArray[np.intp]:
        """The node that each item belongs to."""
        return np.repeat(np.arange(len(self.offsets) - 1), self.lengths)

    def take(self, nodes: NDArray[Any], emptied: Any = False) -> "Ragged":
        """Select nodes' lists, leaving those empty where the mask `emptied` is set."""
        starts = self.offsets[nodes]
        lengths = np.where(emptied, 0, self.offsets[nodes + 1] - starts)
        return Ragged.from_lengths(lengths, self.items.take(ranges(starts, lengths)))


def ranges(starts: NDArray[Any], lengths: NDArray[Any]) -> NDArray[np.intp]:
    """Return the ranges with these starts and lengths, one after another."""
    shifts = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
    return shifts + np.arange(len(shifts))
