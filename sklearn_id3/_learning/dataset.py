"""Training data, and its layout for growth."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .._features.feature import GAP
from .examples import Examples, Map
from .packing import pack_codes, write_order, write_sort_keys

ENTRY = np.dtype([("row", "i4"), ("label", "i4")])

# A categorical column is counted in a dense value-by-class table if that is at most
# this large. Otherwise it is sorted like a number, so only occupied cells cost.
MAX_DENSE_CELLS = 1024
_MAX_DENSE_CODES = 256
_ROWS_PER_PACK = 65_536  # one thread's task
_XLOGX_LENGTH = 65_536


class Dataset:
    """Examples laid out so that a node is one range of positions in `orders`.

    ``orders[0]`` lists the rows as they came; each further order lists them by one
    sorted column, gaps last. A split partitions its range in every order stably, so
    nothing is sorted twice, and threads that grow different nodes share no writes.
    """

    def __init__(self, examples: Examples, map_: Map = map) -> None:
        self.examples = examples
        self.n_rows = n_rows = len(examples.targets)
        self.n_classes = 1 if examples.classes is None else len(examples.classes)
        self.labels = examples.targets
        if examples.classes is None:
            self.labels = np.zeros(n_rows, np.int32)

        dense: list[int] = []
        ordered: list[int] = []
        self.n_codes = np.zeros(len(examples.features), np.int32)
        self.is_dense = np.zeros(len(examples.features), np.uint8)
        self.slot = np.zeros(len(examples.features), np.int32)
        for j, feature in enumerate(examples.features):
            group = ordered
            if feature.is_categorical:
                has_gaps = bool(examples.columns[j].min() == GAP)
                self.n_codes[j] = n_codes = len(feature.categories) + has_gaps
                if n_codes <= min(_MAX_DENSE_CODES, MAX_DENSE_CELLS // self.n_classes):
                    group, self.is_dense[j] = dense, True
            self.slot[j] = len(group)
            group.append(j)

        self.cell_offsets = np.zeros(len(dense) + 1, np.int32)
        np.cumsum(self.n_codes[dense], out=self.cell_offsets[1:])
        self.banks, self.code_shifts = _form_banks(self.cell_offsets.tolist())
        self.codes = self._pack(dense, map_)
        self.values = [self._as_floats(j) for j in ordered]
        self.sorted_values = np.empty((len(ordered), n_rows))
        self.orders = np.empty((1 + len(ordered), n_rows), ENTRY)
        self.orders["row"][0] = np.arange(n_rows, dtype=np.int32)
        self.orders["label"][0] = self.labels
        self.has_ties = np.array(list(map_(self._sort, range(len(ordered)))), np.uint8)
        self.has_gaps = np.isnan(self.sorted_values[:, -1]).view(np.uint8)

        self.xlogx = self._tabulate_xlogx()
        self.spare_order = np.empty(n_rows, ENTRY)  # each node uses its own range

    def _pack(self, dense: list[int], map_: Map) -> NDArray[np.uint8]:
        codes = np.empty((self.n_rows, len(dense)), np.uint8)
        columns = [self.examples.columns[j] for j in dense]
        n_categories = [len(self.examples.features[j].categories) for j in dense]

        def pack(start: int) -> None:
            rows = range(self.n_rows)[start : start + _ROWS_PER_PACK]
            pack_codes(columns, n_categories, self.code_shifts, codes, rows)

        list(map_(pack, range(0, self.n_rows, _ROWS_PER_PACK)))
        return codes

    def _as_floats(self, j: int) -> NDArray[np.float64]:
        feature, column = self.examples.features[j], self.examples.columns[j]
        if not feature.is_categorical:
            return column
        return np.where(column == GAP, np.float64(len(feature.categories)), column)

    def _sort(self, slot: int) -> bool:
        """Fill a column's order; return whether any of its values are equal."""
        values, in_order = self.values[slot], self.sorted_values[slot]
        out = self.labels, self.orders[slot + 1], in_order
        # Sorting integers that carry the row is about twice as fast as argsort.
        row_mask = (1 << self.n_rows.bit_length()) - 1
        keys = np.empty(self.n_rows, np.uint64)
        write_sort_keys(values, row_mask, keys)
        keys.sort()
        if not write_order(keys, row_mask, values, *out):
            write_order(values.argsort().astype(np.uint64), row_mask, values, *out)
        return bool((in_order[1:] == in_order[:-1]).any())

    def _tabulate_xlogx(self) -> NDArray[np.float64]:
        weights = self.examples.weights
        if weights is not None and not np.array_equal(weights, np.floor(weights)):
            return np.empty(0)
        # The scan of unweighted sorted columns looks up every count.
        length = self.n_rows if self.values and weights is None else _XLOGX_LENGTH
        x = np.arange(min(self.examples.total_weight, length) + 1, dtype=float)
        return x * np.log2(np.maximum(x, 1))


def _form_banks(cell_offsets: list[int]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Group dense columns into banks whose cells one byte can number.

    Each code is stored plus its column's shift within the bank, so that counting it
    takes no arithmetic. Returns the banks' first columns and an end, and the shifts.
    """
    banks, shifts = [0], []
    for slot, (start, end) in enumerate(pairwise(cell_offsets)):
        if end - cell_offsets[banks[-1]] > _MAX_DENSE_CODES:
            banks.append(slot)
        shifts.append(start - cell_offsets[banks[-1]])
    return np.array([*banks, len(shifts)], np.int32), np.array(shifts, np.int32)
