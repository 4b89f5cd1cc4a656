"""The value-by-class table of a categorical column at a node."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint8_t
from libc.string cimport memset

from ..presort.view cimport Entry, size_of, sorted_column, weight_of
from .criteria cimport ENTROPY, xlogx
from .node cimport (
    Entries,
    amount_of,
    decrease_to,
    node_rows,
    sorted_rows,
    split_information,
)
from .split cimport ALLOWED, ONE_VALUE

import numpy as np

from ..._tree.ragged import CLASS_WEIGHT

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
    # The rows of `sums`: these two, then one for each class present.
    WEIGHTS = 0
    SIZES = 1
    CLASSES = 2


@cython.final
cdef class CategoryTable:
    def __init__(self, DatasetView data, Rules rules, Node node):
        self.data, self.rules, self.node = data, rules, node
        n_cells = data.cell_offsets[data.codes.shape[1]]
        self.sums = np.empty((CLASSES + data.n_classes, n_cells))
        self.counts = np.empty(data.n_classes * n_cells, np.int32)
        self.counts_sizes = data.is_weighted and rules.leaf.size > 0
        self.amounts = np.zeros(data.n_classes)
        self.values = np.empty(data.most_codes + 1, VALUE)
        n_cells = min(data.most_codes * data.n_classes, data.n_rows)
        self.cells = np.empty(n_cells + 1, CLASS_WEIGHT)

    cdef void count_dense_columns(self) noexcept nogil:
        """Count all the dense columns in one pass over the node's rows."""
        if self.sums.shape[1] == 0:
            return
        cdef const double* weights = NULL
        cdef const double* sizes = NULL
        if self.data.is_weighted:
            weights = &self.data.weights[0]
        if self.data.has_sizes:
            sizes = &self.data.sizes[0]
        if self.data.is_regression:
            self.fill_sums(CLASSES, 1, &self.node.residuals[0])
            self.fill_sums(WEIGHTS, 1, weights)
        else:
            self.fill_sums(CLASSES, self.node.n_classes, weights)
        if self.counts_sizes:
            self.fill_sums(SIZES, 1, sizes)

    cdef void fill_sums(
        self, Py_ssize_t first, Py_ssize_t n_sums, const double* amounts
    ) noexcept nogil:
        """Add amounts (1 without any) up in one row of `sums`, or one per class."""
        cdef Py_ssize_t i, n_cells = n_sums * self.sums.shape[1]
        cdef double* sums = &self.sums[first, 0]
        cdef int32_t* counts = &self.counts[0]
        if amounts or self.node.n_rows < MANY_ROWS:
            memset(sums, 0, n_cells * sizeof(double))
            add_rows(self, sums, n_sums > 1, amounts)
        else:
            memset(counts, 0, n_cells * sizeof(int32_t))
            add_rows(self, counts, n_sums > 1, NULL)
            for i in range(n_cells):
                sums[i] = counts[i]

    cdef void measure_dense(self, int slot, Split* split) noexcept nogil:
        """A shortcut: measure a textbook split straight from the sums."""
        cdef Py_ssize_t cell, k, n_values = 0, stride = self.sums.shape[1]
        cdef Py_ssize_t n_classes = self.node.n_classes
        cdef const double* counted = &self.sums[<int> CLASSES, 0]
        cdef Lookups lookups = self.node.lookups
        cdef double amount, weight, terms, total = 0, spread = 0
        for cell in range(self.data.cell_offsets[slot], self.data.cell_offsets[slot + 1]):
            weight = counted[cell]
            terms = term(ENTROPY, lookups, 0, weight)
            for k in range(1, n_classes):
                amount = counted[k * stride + cell]
                weight += amount
                terms = combine(ENTROPY, terms, 0, term(ENTROPY, lookups, k, amount))
            total += purity(ENTROPY, lookups, terms, weight)
            spread += xlogx(lookups, weight)
            n_values += weight > 0
        if n_values < 2:
            split.verdict = ONE_VALUE
            return
        split.verdict, split.n_branches = ALLOWED, n_values
        split.decrease = split.gain = decrease_to(self.node, ENTROPY, total)
        if self.rules.per_split_info:
            split.split_info = split_information(self.node, spread)

    cdef void load(self, int feature) noexcept nogil:
        if self.data.is_dense[feature]:
            self.load_dense(self.data.slot[feature])
        else:
            self.load_sorted(self.data.slot[feature])

    cdef void load_dense(self, int slot) noexcept nogil:
        """Take a column's table from the last count."""
        cdef Py_ssize_t code, k, v = 0, c = 0, first = self.data.cell_offsets[slot]
        cdef Py_ssize_t n_classes = self.node.n_classes, stride = self.sums.shape[1]
        cdef const double* counted = &self.sums[0, first]
        cdef bint is_regression = self.data.is_regression, has_sizes = self.counts_sizes
        cdef Value* values = &self.values[0]
        cdef ClassWeight* cells = &self.cells[0]
        cdef double amount, weight
        # Empty cells and values are written, then overwritten: that needs no branch.
        for code in range(self.data.cell_offsets[slot + 1] - first):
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

    cdef void load_sorted(self, int slot) noexcept nogil:
        """Build a column's table from the rows in its order."""
        cdef Entries entries = sorted_rows(self.data, self.node, slot)
        cdef const Entry* rows = entries.at
        cdef const double* codes = sorted_column(self.data, slot)
        cdef Py_ssize_t i = 0, v = 0, c = 0, k, row, cell
        cdef Value* value
        while i < entries.n:
            value = &self.values[v]
            value[0] = Value(0, 0, <int32_t> codes[rows[i].row], c, 0, 0)
            while i < entries.n and codes[rows[i].row] == value.code:
                row, k = rows[i].row, self.node.number_of[rows[i].label]
                # Residuals may sum to 0, but they have just the one cell.
                if c == value.start or (
                    self.amounts[k] == 0 and not self.data.is_regression
                ):
                    self.cells[c].label = k
                    c += 1
                self.amounts[k] += amount_of(self.data, self.node, row)
                value.weight += weight_of(self.data, row)
                value.size += size_of(self.data, row)
                i += 1
            for cell in range(value.start, c):
                self.cells[cell].weight = self.amounts[self.cells[cell].label]
                self.amounts[self.cells[cell].label] = 0
            v += 1
        self.n_values = v
        self.values[v].start = c


cdef inline void add_rows(
    CategoryTable table, Sum* sums, bint by_class, const double* amounts
) noexcept nogil:
    cdef const Entry* rows = node_rows(table.data, table.node)
    cdef const int32_t* number_of = &table.node.number_of[0]
    cdef const uint8_t* matrix = &table.data.codes[0, 0]
    cdef Py_ssize_t n = table.node.n_rows, width = table.data.codes.shape[1]
    cdef Py_ssize_t block, i, j, first, end, stride = table.sums.shape[1] * by_class
    cdef const uint8_t* codes
    cdef Sum* block_cells
    cdef Sum* cells
    cdef Sum amount
    for block in range(table.data.block_starts.shape[0] - 1):
        first, end = table.data.block_starts[block], table.data.block_starts[block + 1]
        block_cells = sums + table.data.cell_offsets[first]
        for i in range(n):
            codes = matrix + rows[min(i + ROWS_AHEAD, n - 1)].row * width
            prefetch(codes + first)
            prefetch(codes + end - 1)
            codes = matrix + rows[i].row * width
            cells = block_cells + number_of[rows[i].label] * stride
            amount = <Sum> amounts[rows[i].row] if amounts else 1
            for j in range(first, end - 3, 4):
                cells[codes[j]] += amount
                cells[codes[j + 1]] += amount
                cells[codes[j + 2]] += amount
                cells[codes[j + 3]] += amount
            for j in range(end - (end - first) % 4, end):
                cells[codes[j]] += amount
