# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The best threshold on an ordered column."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport INFINITY, isinf, isnan, log2
from libc.string cimport memcpy, memset

from .._tree.layout cimport borrow_column
from .criteria cimport ENTROPY, Lookups, fold, purity, term, xlogx
from .node cimport (
    ALLOWED,
    LEAVES_TOO_SMALL,
    ONE_VALUE,
    amount_of,
    can_be_leaf,
    compare_within_feature,
    entries,
    fall_to,
    size_of,
    split_information,
    weight_of,
)

import numpy as np

RUN = np.dtype([("amount", "f8"), ("weight", "f8"), ("label", "i4"), ("end", "i4")])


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
        self.arrays = dataset.values
        self.columns = <Column*> PyMem_Malloc(len(self.arrays) * sizeof(Column))
        if self.columns == NULL:
            raise MemoryError
        for slot, array in enumerate(self.arrays):
            self.columns[slot] = borrow_column(array, -1, dataset.n_rows)
        self.sorted_values, self.steps = dataset.sorted_values, dataset.steps
        n_rows = dataset.n_rows if self.arrays else 0
        self.gaps_first = np.empty(n_rows, dataset.orders.dtype)
        self.runs = np.empty(n_rows, RUN)
        self.purities = np.empty((2, n_rows))
        self.sides = np.empty((2, dataset.n_classes))
        self.left_counts = np.empty(dataset.n_classes, np.int32)

    def __dealloc__(self):
        PyMem_Free(self.columns)

    cdef const double* values(self, int slot) noexcept nogil:
        return <const double*> self.columns[slot].data

    cdef Py_ssize_t count_present(self, int slot) noexcept nogil:
        """Count the node's rows that have a value. They come before the gaps."""
        cdef const Entry* rows = entries(self.node, slot + 1)
        cdef Py_ssize_t n = self.node.n_rows
        if isnan(self.sorted_values[slot, self.sorted_values.shape[1] - 1]):
            while n > 0 and isnan(self.values(slot)[rows[n - 1].row]):
                n -= 1
        return n

    cdef void find(self, int slot, Split* split) noexcept nogil:
        cdef const Entry* rows = entries(self.node, slot + 1)
        cdef const double* values = self.values(slot)
        cdef Py_ssize_t n = self.count_present(slot), n_gaps = self.node.n_rows - n
        if n == 0 or values[rows[0].row] == values[rows[self.node.n_rows - 1].row]:
            split.bar = ONE_VALUE
            return

        # With the gaps last, the cut before them splits them from the rest.
        split.default_branch = 1 if n_gaps else -1
        cdef Split gaps_left = split[0]
        self.scan(Scan(rows, values, 1, n), split)

        cdef int order
        if n_gaps and n > 1:
            memcpy(&self.gaps_first[0], rows + n, n_gaps * sizeof(Entry))
            memcpy(&self.gaps_first[n_gaps], rows, n * sizeof(Entry))
            self.scan(
                Scan(&self.gaps_first[0], values, n_gaps + 1, n_gaps + n), &gaps_left
            )
            if gaps_left.bar == ALLOWED:
                gaps_left.n_below -= n_gaps
                gaps_left.default_branch = 0
                order = compare_within_feature(
                    self.node, gaps_left.fall, gaps_left.gain, split
                )
                if order > 0 or (order == 0 and gaps_left.n_below < split.n_below):
                    split[0] = gaps_left

        cdef Py_ssize_t i, n_cuts = 0
        if self.node.rules.mdl and split.bar == ALLOWED:
            for i in range(1, n):
                n_cuts += values[rows[i - 1].row] != values[rows[i].row]
            split.bits = log2(2 * n_cuts + 1 if n_gaps else n_cuts)

    cdef void scan(self, Scan scan, Split* split) noexcept nogil:
        """Find the best cut that leaves enough on both sides."""
        cdef Py_ssize_t n = self.node.n_rows
        scan.first = max(scan.first, rows_for_a_leaf(self.node, scan.rows, 1))
        scan.last = min(scan.last, n - rows_for_a_leaf(self.node, scan.rows + n - 1, -1))
        split.bar, split.fall = LEAVES_TOO_SMALL, -INFINITY
        if scan.first > scan.last:
            return
        if self.node.rules.measure == ENTROPY and not self.node.is_weighted:
            self.scan_counts(scan, split)
        else:
            self.scan_runs(scan, split)

    cdef void scan_counts(self, Scan scan, Split* split) noexcept nogil:
        """Scan unweighted rows by entropy: four lookups for each row that moves."""
        cdef Py_ssize_t i, label, n_left, best_cut = 0, n = self.node.n_rows
        cdef int32_t* left = &self.left_counts[0]
        cdef const int32_t* counts = &self.node.counts[0]
        cdef const double* steps = &self.steps[0]
        cdef double tolerance = self.node.tolerance[<int> ENTROPY] * n
        cdef double gain = 0, best_gain = 0, to_beat = -INFINITY
        for i in range(self.node.n_classes):
            left[self.node.label_of[i]] = 0
        for i in range(scan.last):
            label = scan.rows[i].label
            n_left = left[label]
            left[label] = n_left + 1
            gain += (steps[n_left] - steps[counts[label] - 1 - n_left]) - (
                steps[i] - steps[n - 1 - i]
            )
            # Few cuts improve on the best, so only those pay to look at the values.
            if gain > to_beat and i + 1 >= scan.first and not is_tie(scan, i):
                best_cut, best_gain, to_beat = i + 1, gain, gain + tolerance
        if best_cut:
            accept(self.node, split, best_cut, best_cut, best_gain / n, best_gain / n)

    cdef void scan_runs(self, Scan scan, Split* split) noexcept nogil:
        """Scan by any measure, with any weights."""
        cdef Py_ssize_t j, n_runs = self.list_runs(scan)
        cdef double* by_measure = &self.purities[0, 0]
        cdef double* by_information = by_measure
        self.sweep(self.node.rules.measure, n_runs, by_measure)
        if self.node.rules.needs_gain:
            by_information = &self.purities[1, 0]
            self.sweep(self.node.rules.information, n_runs, by_information)

        cdef double fall, gain, left_weight = 0, best_weight = 0
        cdef Py_ssize_t best_cut = 0
        for j in range(n_runs):
            left_weight += self.runs[j].weight
            if self.runs[j].end:
                fall = fall_to(self.node, self.node.rules.measure, by_measure[j])
                gain = fall_to(self.node, self.node.rules.information, by_information[j])
                if compare_within_feature(self.node, fall, gain, split) > 0:
                    split.fall, split.gain = fall, gain
                    best_cut, best_weight = self.runs[j].end, left_weight
        if best_cut:
            accept(self.node, split, best_cut, best_weight, split.fall, split.gain)

    cdef Py_ssize_t list_runs(self, Scan scan) noexcept nogil:
        """Sum the rows into runs, and return how many there are.

        Every class measure is convex along rows of one class, so the best cut is at
        an end of the allowed range, or beside a change of class or a tie.
        """
        cdef Py_ssize_t i, row, n_runs = 0, n = self.node.n_rows
        cdef bint tie_before = False, tie = is_tie(scan, 0), tie_after, is_cut, ends
        cdef bint every_cut = self.node.is_regression
        cdef double amount = 0, weight = 0
        cdef Run* runs = &self.runs[0]
        for i in range(n):
            row = scan.rows[i].row
            amount += amount_of(self.node, row)
            weight += weight_of(self.node, row)
            tie_after = i + 2 < n and is_tie(scan, i + 1)
            is_cut = (not tie) & (scan.first <= i + 1) & (i + 1 <= scan.last)
            ends = i + 1 == n or scan.rows[i].label != scan.rows[i + 1].label
            ends |= is_cut & (
                every_cut
                | tie_before
                | tie_after
                | (i + 1 == scan.first)
                | (i + 1 == scan.last)
            )
            # Branch-free, since noisy labels make the ends of runs unpredictable.
            runs[n_runs] = Run(
                amount, weight, self.node.number_of[scan.rows[i].label], (i + 1) * is_cut
            )
            n_runs += ends
            amount *= 1 - ends
            weight *= 1 - ends
            tie_before, tie = tie, tie_after
        return n_runs

    cdef void sweep(
        self, Measure measure, Py_ssize_t n_runs, double* out
    ) noexcept nogil:
        """Write the purity of both sides after each run but the last.

        Each side is built by adding alone: subtracting from the node's totals would
        lose light rows in the rounding of heavy ones.
        """
        cdef double* amounts = &self.sides[0, 0]
        cdef double* terms = &self.sides[1, 0]
        cdef Lookups lookups = self.node.lookups
        cdef Py_ssize_t i, from_right
        cdef double folded, weight, new_term
        cdef const Run* run
        memset(out, 0, n_runs * sizeof(double))
        for from_right in range(2):
            memset(amounts, 0, self.node.n_classes * sizeof(double))
            memset(terms, 0, self.node.n_classes * sizeof(double))
            folded = weight = 0
            for i in range(n_runs - 1):
                run = &self.runs[n_runs - 1 - i if from_right else i]
                amounts[run.label] += run.amount
                weight += run.weight
                new_term = term(measure, lookups, run.label, amounts[run.label])
                folded = fold(measure, folded, terms[run.label], new_term)
                terms[run.label] = new_term
                out[n_runs - 2 - i if from_right else i] += purity(
                    measure, lookups, folded, weight
                )

    cdef void assign(self, int slot, const Split* split, int32_t* out) noexcept nogil:
        """Write each of the node's rows' branch."""
        cdef const Entry* rows = entries(self.node, slot + 1)
        cdef Py_ssize_t i, n = self.count_present(slot)
        for i in range(n):
            out[rows[i].row] = i >= split.n_below
        for i in range(n, self.node.n_rows):
            out[rows[i].row] = split.default_branch

    cdef bint describe(self, int slot, const Split* split, Cut* cut) noexcept nogil:
        """Write the split's threshold; return False if it only sets gaps apart."""
        cdef const Entry* rows = entries(self.node, slot + 1) + split.n_below - 1
        cdef const double* values = self.values(slot)
        if isnan(values[rows[1].row]):
            return False
        cut.threshold = midpoint(values[rows[0].row], values[rows[1].row])

        cdef Py_ssize_t middle, low = 0, high = self.sorted_values.shape[1] - 1
        while high - low > 1:
            middle = (low + high) // 2
            if self.sorted_values[slot, middle] <= cut.threshold:
                low = middle
            else:
                high = middle
        cut.below = self.sorted_values[slot, low]
        cut.above = self.sorted_values[slot, high]
        return True


cdef inline bint is_tie(Scan scan, Py_ssize_t i) noexcept nogil:
    return scan.values[scan.rows[i].row] == scan.values[scan.rows[i + 1].row]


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


cdef inline void accept(
    Node node, Split* split, Py_ssize_t cut, double weight, double fall, double gain
) noexcept nogil:
    """Record a cut with this many rows and this weight on its left."""
    split.bar, split.n_branches, split.n_below = ALLOWED, 2, cut
    split.fall, split.gain = fall, gain
    if node.rules.per_split_info:
        split.split_info = split_information(
            node,
            xlogx(node.lookups, weight) + xlogx(node.lookups, node.weight - weight),
        )
