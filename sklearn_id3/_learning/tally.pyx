# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The value-by-class table of a categorical column at a node."""

cimport cython
from libc.math cimport fabs
from libc.string cimport memset

from .node cimport Entry, amount_of, entries, size_of, weight_of

import numpy as np

from .._tree.ragged import CLASS_WEIGHT

VALUE = np.dtype(
    [("weight", "f8"), ("size", "f8"), ("code", "i4"), ("start", "i4")]
    + [("branch", "i4"), ("next_in_branch", "i4")]
)

cdef enum:
    ROWS_AHEAD = 16  # how early a row's codes are fetched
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
        self.counts_sizes = node.is_weighted and node.rules.min_leaf_size > 0
        self.amounts = np.zeros(dataset.n_classes)
        n_codes = int(dataset.n_codes.max(initial=0))
        self.values = np.empty(n_codes + 1, VALUE)
        self.cells = np.empty(
            min(n_codes * dataset.n_classes, dataset.n_rows) + 1, CLASS_WEIGHT
        )

    cdef void count_dense_columns(self) noexcept nogil:
        """Count all the dense columns in one pass over the node's rows."""
        cdef Py_ssize_t n_bytes = self.planes.shape[1] * sizeof(double)
        if n_bytes == 0:
            return
        cdef const double* weights = NULL
        if self.node.is_weighted:
            weights = &self.node.weights[0]
        memset(&self.planes[<int> CLASSES, 0], 0, self.node.n_classes * n_bytes)
        if self.node.is_regression:
            self.count(CLASSES, True, &self.node.amounts[0])
            memset(&self.planes[<int> WEIGHTS, 0], 0, n_bytes)
            self.count(WEIGHTS, False, weights)
        else:
            self.count(CLASSES, True, weights)
        if self.counts_sizes:
            memset(&self.planes[<int> SIZES, 0], 0, n_bytes)
            self.count(SIZES, False, &self.node.sizes[0] if self.node.has_sizes else NULL)

    cdef void count(
        self, Py_ssize_t plane, bint by_label, const double* amounts
    ) noexcept nogil:
        """Add each row's amount (1 without amounts) to its cell in every column."""
        cdef const Entry* rows = entries(self.node, 0)
        cdef const int32_t* offsets = &self.cell_offsets[0]
        cdef Py_ssize_t i, j, n = self.node.n_rows, width = self.codes.shape[1]
        cdef const uint8_t* codes
        cdef double* cells
        cdef double amount
        for i in range(n):
            codes = &self.codes[rows[min(i + ROWS_AHEAD, n - 1)].row, 0]
            prefetch(codes)
            prefetch(codes + width - 1)
            codes = &self.codes[rows[i].row, 0]
            cells = &self.planes[plane + self.node.number_of[rows[i].label] * by_label, 0]
            amount = amounts[rows[i].row] if amounts else 1
            for j in range(0, width - 3, 4):
                cells[offsets[j] + codes[j]] += amount
                cells[offsets[j + 1] + codes[j + 1]] += amount
                cells[offsets[j + 2] + codes[j + 2]] += amount
                cells[offsets[j + 3] + codes[j + 3]] += amount
            for j in range(width - width % 4, width):
                cells[offsets[j] + codes[j]] += amount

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
