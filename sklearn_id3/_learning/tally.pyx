"""The value-by-class table of a categorical column at a node."""

cimport cython
from libc.math cimport fabs
from libc.string cimport memset

from .criteria cimport ENTROPY, xlogx
from .node cimport (
    ALLOWED,
    ONE_VALUE,
    Entry,
    amount_of,
    entries,
    fall_to,
    size_of,
    split_information,
    weight_of,
)

import numpy as np

from .._tree.ragged import CLASS_WEIGHT

VALUE = np.dtype(
    [("weight", "f8"), ("size", "f8"), ("code", "i4"), ("start", "i4")]
    + [("branch", "i4"), ("next_in_branch", "i4")]
)

ctypedef fused Sum:
    int32_t
    double

cdef enum:
    MANY_ROWS = 24  # from here, counting in integers is worth converting them
    ROWS_AHEAD = 32  # how early a row's codes are fetched
    # Planes of counts: these two, then one for each class present.
    WEIGHTS = 0
    SIZES = 1
    CLASSES = 2


@cython.final
cdef class Tally:
    def __init__(self, Node node, dataset):
        self.node = node
        self.codes, self.cell_offsets = dataset.codes, dataset.cell_offsets
        n_cells = self.cell_offsets[self.codes.shape[1]]
        self.planes = np.empty((CLASSES + dataset.n_classes, n_cells))
        self.counts = np.empty(dataset.n_classes * n_cells, np.int32)
        self.banks, self.code_shifts = dataset.banks, dataset.code_shifts
        self.counts_sizes = node.is_weighted and node.rules.min_leaf_size > 0
        self.amounts = np.zeros(dataset.n_classes)
        n_codes = int(dataset.n_codes.max(initial=0))
        self.values = np.empty(n_codes + 1, VALUE)
        self.cells = np.empty(
            min(n_codes * dataset.n_classes, dataset.n_rows) + 1, CLASS_WEIGHT
        )

    cdef void count_dense_columns(self) noexcept nogil:
        """Count all the dense columns in one pass over the node's rows."""
        if self.planes.shape[1] == 0:
            return
        cdef const double* weights = NULL
        cdef const double* sizes = NULL
        if self.node.is_weighted:
            weights = &self.node.weights[0]
        if self.node.has_sizes:
            sizes = &self.node.sizes[0]
        if self.node.is_regression:
            self.fill_planes(CLASSES, 1, &self.node.amounts[0])
            self.fill_planes(WEIGHTS, 1, weights)
        else:
            self.fill_planes(CLASSES, self.node.n_classes, weights)
        if self.counts_sizes:
            self.fill_planes(SIZES, 1, sizes)

    cdef void fill_planes(
        self, Py_ssize_t first, Py_ssize_t n_planes, const double* amounts
    ) noexcept nogil:
        """Sum the rows' amounts (1 without any) in one plane, or in one per class."""
        cdef Py_ssize_t i, n_cells = n_planes * self.planes.shape[1]
        cdef double* sums = &self.planes[first, 0]
        cdef int32_t* counts = &self.counts[0]
        if amounts or self.node.n_rows < MANY_ROWS:
            memset(sums, 0, n_cells * sizeof(double))
            add_rows(self, sums, n_planes > 1, amounts)
        else:
            memset(counts, 0, n_cells * sizeof(int32_t))
            add_rows(self, counts, n_planes > 1, NULL)
            for i in range(n_cells):
                sums[i] = counts[i]

    cdef void measure_dense(self, int slot, Split* split) noexcept nogil:
        """Measure a textbook split straight from the count, in half the time."""
        cdef Py_ssize_t cell, k, n_values = 0, stride = self.planes.shape[1]
        cdef Py_ssize_t n_classes = self.node.n_classes
        cdef const double* counted = &self.planes[<int> CLASSES, 0]
        cdef Lookups lookups = self.node.lookups
        cdef double weight, cell_terms, value_term, total = 0, value_terms = 0
        for cell in range(self.cell_offsets[slot], self.cell_offsets[slot + 1]):
            weight = counted[cell]
            cell_terms = xlogx(lookups, weight)
            for k in range(1, n_classes):
                weight += counted[k * stride + cell]
                cell_terms += xlogx(lookups, counted[k * stride + cell])
            value_term = xlogx(lookups, weight)
            total += cell_terms - value_term
            value_terms += value_term
            n_values += weight > 0
        if n_values < 2:
            split.bar = ONE_VALUE
            return
        split.bar, split.n_branches = ALLOWED, n_values
        split.fall = split.gain = fall_to(self.node, ENTROPY, total)
        if self.node.rules.per_split_info:
            split.split_info = split_information(self.node, value_terms)

    cdef void load_dense(self, int slot) noexcept nogil:
        """Take a column's table from the last count."""
        cdef Py_ssize_t code, k, v = 0, c = 0, first = self.cell_offsets[slot]
        cdef Py_ssize_t n_classes = self.node.n_classes, stride = self.planes.shape[1]
        cdef const double* counted = &self.planes[0, first]
        cdef bint is_regression = self.node.is_regression, has_sizes = self.counts_sizes
        cdef Value* values = &self.values[0]
        cdef ClassWeight* cells = &self.cells[0]
        cdef double amount, weight
        # Empty cells and values are written, then overwritten: that needs no branch.
        for code in range(self.cell_offsets[slot + 1] - first):
            values[v].code, values[v].start = code, c
            weight = 0
            for k in range(n_classes):
                amount = counted[(CLASSES + k) * stride + code]
                cells[c].label, cells[c].weight = k, amount
                c += fabs(amount) > 0
                weight += amount
            if is_regression:
                weight = counted[WEIGHTS * stride + code]
            values[v].weight = weight
            values[v].size = counted[SIZES * stride + code] if has_sizes else weight
            v += weight > 0
        self.n_values = v
        self.values[v].start = c

    cdef void load_sorted(self, int slot, const double* codes) noexcept nogil:
        """Build a column's table from the rows in its order."""
        cdef const Entry* rows = entries(self.node, slot + 1)
        cdef Py_ssize_t i = 0, v = 0, c = 0, k, row, cell
        cdef Value* value
        while i < self.node.n_rows:
            value = &self.values[v]
            value[0] = Value(0, 0, <int32_t> codes[rows[i].row], c, 0, 0)
            while i < self.node.n_rows and codes[rows[i].row] == value.code:
                row, k = rows[i].row, self.node.number_of[rows[i].label]
                # Residuals may sum to 0, but they have just the one cell.
                if c == value.start or (
                    self.amounts[k] == 0 and not self.node.is_regression
                ):
                    self.cells[c].label = k
                    c += 1
                self.amounts[k] += amount_of(self.node, row)
                value.weight += weight_of(self.node, row)
                value.size += size_of(self.node, row)
                i += 1
            for cell in range(value.start, c):
                self.cells[cell].weight = self.amounts[self.cells[cell].label]
                self.amounts[self.cells[cell].label] = 0
            v += 1
        self.n_values = v
        self.values[v].start = c


cdef inline void add_rows(
    Tally tally, Sum* planes, bint by_class, const double* amounts
) noexcept nogil:
    cdef const Entry* rows = entries(tally.node, 0)
    cdef const int32_t* number_of = &tally.node.number_of[0]
    cdef const uint8_t* matrix = &tally.codes[0, 0]
    cdef Py_ssize_t n = tally.node.n_rows, width = tally.codes.shape[1]
    cdef Py_ssize_t bank, i, j, first, end, stride = tally.planes.shape[1] * by_class
    cdef const uint8_t* codes
    cdef Sum* bank_cells
    cdef Sum* cells
    cdef Sum amount
    for bank in range(tally.banks.shape[0] - 1):
        first, end = tally.banks[bank], tally.banks[bank + 1]
        bank_cells = planes + tally.cell_offsets[first]
        for i in range(n):
            codes = matrix + rows[min(i + ROWS_AHEAD, n - 1)].row * width
            prefetch(codes + first)
            prefetch(codes + end - 1)
            codes = matrix + rows[i].row * width
            cells = bank_cells + number_of[rows[i].label] * stride
            amount = <Sum> amounts[rows[i].row] if amounts else 1
            for j in range(first, end - 3, 4):
                cells[codes[j]] += amount
                cells[codes[j + 1]] += amount
                cells[codes[j + 2]] += amount
                cells[codes[j + 3]] += amount
            for j in range(end - (end - first) % 4, end):
                cells[codes[j]] += amount
