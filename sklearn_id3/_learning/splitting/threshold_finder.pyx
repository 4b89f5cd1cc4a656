"""The best threshold on an ordered column, and the side for its gaps."""

cimport cython
from libc.math cimport INFINITY, isinf, isnan, log2
from libc.string cimport memcpy

from ..presort.view cimport size_of, sorted_column, weight_of
from .criteria cimport xlogx
from .node cimport node_rows, sorted_rows, split_information
from .rules cimport can_be_leaf
from .split cimport (
    ALLOWED,
    LEAVES_TOO_SMALL,
    ONE_VALUE,
    WRONG_DIRECTION,
    compare_within_feature,
)
from .threshold_scans cimport Left, is_tie

import numpy as np


cpdef double midpoint(double below, double above) noexcept nogil:
    """Return the threshold between two neighbours: below <= t < above."""
    cdef double middle = (below + above) / 2
    if isinf(middle):
        middle = below / 2 + above / 2
    return middle if middle < above else below


@cython.final
cdef class ThresholdFinder:
    def __init__(self, DatasetView data, Rules rules, Node node):
        self.data, self.rules, self.node = data, rules, node
        self.scanner = Scanner(data, rules, node)
        self.byte_of_row = np.empty(data.n_rows, np.uint8)
        self.rotated = np.empty_like(data.spare_order)

    cdef Py_ssize_t count_present(self, int slot, Entries rows) noexcept nogil:
        """Count the rows that have a value. They come before the gaps."""
        cdef const double* values = sorted_column(self.data, slot)
        cdef Py_ssize_t n = rows.n
        if self.data.has_gaps[slot]:
            while n > 0 and isnan(values[rows.at[n - 1].row]):
                n -= 1
        return n

    cdef void find(
        self, int slot, double to_beat, double threshold, Split* split
    ) noexcept nogil:
        """As `Splitter.find`, without the score."""
        cdef Entries rows = sorted_rows(self.data, self.node, slot)
        cdef const double* values = sorted_column(self.data, slot)
        cdef Py_ssize_t n = self.count_present(slot, rows), n_gaps = rows.n - n
        # With the gaps last, the cut before them splits them from the rest.
        cdef Scan scan = Scan(
            rows=rows.at,
            n_rows=rows.n,
            values=values,
            has_ties=self.data.has_ties[slot],
            first=1,
            last=n,
            first_gap=n,
            direction=self.rules.directions[split.feature],
            to_beat=to_beat,
        )
        split.verdict = ONE_VALUE
        if n == 0 or (
            scan.has_ties and values[rows.at[0].row] == values[rows.at[rows.n - 1].row]
        ):
            return
        if not isnan(threshold):
            scan.last = 0
            while scan.last < n and values[rows.at[scan.last].row] <= threshold:
                scan.last += 1
            if scan.last == 0 or scan.last == n:
                return
            scan.first = scan.last

        split.default_branch = 1 if n_gaps else -1
        self.scan(scan, split)
        if n_gaps and n > 1:
            self.try_gaps_first(scan, split)

        cdef Py_ssize_t i, n_cuts = 0
        if not isnan(threshold):
            split.threshold = threshold
        elif self.rules.mdl and split.verdict == ALLOWED:
            for i in range(n - 1):
                n_cuts += not is_tie(scan, i)
            split.bits = log2(2 * n_cuts + 1 if n_gaps else n_cuts)

    cdef void try_gaps_first(self, Scan scan, Split* split) noexcept nogil:
        """Scan again with the gaps on the left, and keep the better split."""
        cdef Py_ssize_t n = scan.first_gap, n_gaps = scan.n_rows - n
        memcpy(&self.rotated[0], scan.rows + n, n_gaps * sizeof(Entry))
        memcpy(&self.rotated[n_gaps], scan.rows, n * sizeof(Entry))
        scan.rows, scan.first_gap = &self.rotated[0], 0
        scan.first, scan.last = scan.first + n_gaps, scan.last + n_gaps
        cdef Split other = split[0]
        other.default_branch = 0
        self.scan(scan, &other)
        if other.verdict != ALLOWED:
            return
        other.n_below -= n_gaps
        cdef int order = compare_within_feature(
            self.rules, self.node, other.decrease, other.gain, split
        )
        if order > 0 or (order == 0 and other.n_below < split.n_below):
            split[0] = other

    cdef void scan(self, Scan scan, Split* split) noexcept nogil:
        """Find the best cut that leaves enough on both sides."""
        cdef Py_ssize_t n = scan.n_rows
        scan.first = max(scan.first, self.rows_for_a_leaf(scan.rows, n, 1))
        scan.last = min(scan.last, n - self.rows_for_a_leaf(scan.rows + n - 1, n, -1))
        split.verdict, split.decrease = LEAVES_TOO_SMALL, -INFINITY
        if scan.first > scan.last:
            return
        cdef Left left = self.scanner.best_cut(scan, split)
        if left.n_rows == 0:
            if scan.direction:
                split.verdict = WRONG_DIRECTION
            return
        cdef double below = scan.values[scan.rows[left.n_rows - 1].row]
        cdef double above = scan.values[scan.rows[left.n_rows].row]
        split.verdict, split.n_branches, split.n_below = ALLOWED, 2, left.n_rows
        split.threshold = INFINITY if isnan(above) else midpoint(below, above)
        if self.rules.per_split_info:
            split.split_info = split_information(
                self.node,
                xlogx(self.node.lookups, left.weight)
                + xlogx(self.node.lookups, max(self.node.weight - left.weight, 0.0)),
            )

    cdef Py_ssize_t rows_for_a_leaf(
        self, const Entry* rows, Py_ssize_t n, Py_ssize_t step
    ) noexcept nogil:
        cdef double weight = 0, size = 0
        cdef Py_ssize_t i
        for i in range(n):
            weight += weight_of(self.data, rows[i * step].row)
            size += size_of(self.data, rows[i * step].row)
            if can_be_leaf(self.rules, weight, size):
                return i + 1
        return n

    cdef void assign(self, int slot, const Split* split, int32_t* out) noexcept nogil:
        """Write the branch of each of the node's rows."""
        # Going by position spares a cache miss for each row's value.
        cdef Entries by_value = sorted_rows(self.data, self.node, slot)
        cdef const Entry* rows = node_rows(self.data, self.node)
        cdef uint8_t* side_of_row = &self.byte_of_row[0]
        cdef Py_ssize_t i, n = self.count_present(slot, by_value)
        for i in range(n):
            side_of_row[by_value.at[i].row] = i >= split.n_below
        for i in range(n, by_value.n):
            side_of_row[by_value.at[i].row] = split.default_branch
        for i in range(by_value.n):
            out[i] = side_of_row[rows[i].row]
