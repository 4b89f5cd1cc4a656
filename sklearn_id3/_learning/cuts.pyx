"""The best threshold on an ordered column."""

cimport cython
from libc.math cimport INFINITY, isinf, isnan, log2
from libc.string cimport memcpy

from .criteria cimport xlogx
from .node cimport (
    ALLOWED,
    LEAVES_TOO_SMALL,
    ONE_VALUE,
    can_be_leaf,
    compare_within_feature,
    entries,
    size_of,
    split_information,
    weight_of,
)
from .scans cimport Left, is_tie

import numpy as np


cpdef double midpoint(double below, double above) noexcept nogil:
    """Return the threshold between two neighbours: below <= t < above."""
    cdef double middle = (below + above) / 2
    if isinf(middle):
        middle = below / 2 + above / 2
    return middle if middle < above else below


@cython.final
cdef class CutFinder:
    def __init__(self, Node node, dataset):
        self.node = node
        n_columns, n_rows = len(dataset.values), dataset.n_rows
        self.columns = Columns(dataset.values, [-1] * n_columns, n_rows)
        self.has_gaps, self.has_ties = dataset.has_gaps, dataset.has_ties
        self.byte_of_row = np.empty(n_rows, np.uint8)
        self.scanner = Scanner(node, dataset)
        self.rotated = np.empty(n_rows if n_columns else 0, dataset.orders.dtype)

    cdef const double* values(self, int slot) noexcept nogil:
        return <const double*> self.columns.at[slot].data

    cdef Py_ssize_t count_present(self, int slot) noexcept nogil:
        """Count the node's rows that have a value. They come before the gaps."""
        cdef const Entry* rows = entries(self.node, slot + 1)
        cdef Py_ssize_t n = self.node.n_rows
        if self.has_gaps[slot]:
            while n > 0 and isnan(self.values(slot)[rows[n - 1].row]):
                n -= 1
        return n

    cdef void find(self, int slot, double floor, Split* split) noexcept nogil:
        """Find the best cut. One whose fall is at most `floor` may go unreported."""
        cdef const Entry* rows = entries(self.node, slot + 1)
        cdef const double* values = self.values(slot)
        cdef Py_ssize_t n = self.count_present(slot), n_gaps = self.node.n_rows - n
        cdef Scan gaps_last = Scan(rows, values, self.has_ties[slot], 1, n, floor)
        if n == 0 or (
            gaps_last.has_ties
            and values[rows[0].row] == values[rows[self.node.n_rows - 1].row]
        ):
            split.bar = ONE_VALUE
            return

        # With the gaps last, the cut before them splits them from the rest.
        cdef Split other = split[0]
        split.default_branch = 1 if n_gaps else -1
        self.scan(gaps_last, split)

        cdef Scan gaps_first = gaps_last
        cdef int order
        if n_gaps and n > 1:
            memcpy(&self.rotated[0], rows + n, n_gaps * sizeof(Entry))
            memcpy(&self.rotated[n_gaps], rows, n * sizeof(Entry))
            gaps_first.rows = &self.rotated[0]
            gaps_first.first, gaps_first.last = n_gaps + 1, n_gaps + n
            other.default_branch = 0
            self.scan(gaps_first, &other)
            if other.bar == ALLOWED:
                other.n_below -= n_gaps
                order = compare_within_feature(self.node, other.fall, other.gain, split)
                if order > 0 or (order == 0 and other.n_below < split.n_below):
                    split[0] = other

        cdef Py_ssize_t i, n_cuts = 0
        if self.node.rules.mdl and split.bar == ALLOWED:
            for i in range(n - 1):
                n_cuts += not is_tie(gaps_last, i)
            split.bits = log2(2 * n_cuts + 1 if n_gaps else n_cuts)

    cdef void scan(self, Scan scan, Split* split) noexcept nogil:
        """Find the best cut that leaves enough on both sides."""
        cdef Py_ssize_t n = self.node.n_rows
        scan.first = max(scan.first, rows_for_a_leaf(self.node, scan.rows, 1))
        cdef Py_ssize_t n_right = rows_for_a_leaf(self.node, scan.rows + n - 1, -1)
        scan.last = min(scan.last, n - n_right)
        split.bar, split.fall = LEAVES_TOO_SMALL, -INFINITY
        if scan.first > scan.last:
            return
        cdef Left left = self.scanner.best_cut(scan, split)
        if left.n_rows == 0:
            return
        cdef double below = scan.values[scan.rows[left.n_rows - 1].row]
        cdef double above = scan.values[scan.rows[left.n_rows].row]
        split.bar, split.n_branches, split.n_below = ALLOWED, 2, left.n_rows
        split.threshold = INFINITY if isnan(above) else midpoint(below, above)
        if self.node.rules.per_split_info:
            split.split_info = split_information(
                self.node,
                xlogx(self.node.lookups, left.weight)
                + xlogx(self.node.lookups, max(self.node.weight - left.weight, 0.0)),
            )

    cdef void assign(self, int slot, const Split* split, int32_t* out) noexcept nogil:
        """Write the branch of each of the node's rows."""
        # Going by position spares a cache miss for each row's value.
        cdef const Entry* rows = entries(self.node, slot + 1)
        cdef uint8_t* side_of_row = &self.byte_of_row[0]
        cdef Py_ssize_t i, n = self.count_present(slot)
        for i in range(n):
            side_of_row[rows[i].row] = i >= split.n_below
        for i in range(n, self.node.n_rows):
            side_of_row[rows[i].row] = split.default_branch
        rows = entries(self.node, 0)
        for i in range(self.node.n_rows):
            out[i] = side_of_row[rows[i].row]


cdef inline Py_ssize_t rows_for_a_leaf(
    Node node, const Entry* rows, Py_ssize_t direction
) noexcept nogil:
    cdef double weight = 0, size = 0
    cdef Py_ssize_t i
    for i in range(node.n_rows):
        weight += weight_of(node, rows[i * direction].row)
        size += size_of(node, rows[i * direction].row)
        if can_be_leaf(node, weight, size):
            return i + 1
    return node.n_rows
