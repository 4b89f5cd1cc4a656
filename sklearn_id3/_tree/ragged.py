"""A list of records for each node, stored flat."""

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
        offsets = Ragged.from_lengths(lengths, self.items).offsets
        sources = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        return Ragged(offsets, self.items.take(sources))
