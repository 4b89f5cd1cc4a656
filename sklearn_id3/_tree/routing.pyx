# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Send rows down a tree."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from .columns cimport Column, Columns, copy_codes
from .layout cimport Cut, Route

import numpy as np

cdef enum:
    # Rows that descend together, so that their cache misses overlap.
    BLOCK = 256
    # A table of children by code may be this long, or four times a node's routes.
    SMALL_TABLE = 32

cdef enum Test:
    LEAF
    ONE_CUT
    TABLE
    SEARCH_CUTS
    SEARCH_ROUTES

cdef packed struct Step:
    double operand  # ONE_CUT's threshold, or where TABLE's children start
    int32_t test
    int32_t column  # among the columns in use
    int32_t first_child
    int32_t default_child  # the node itself if rows without a branch stop there

STEP = np.dtype(
    [("operand", "f8"), ("test", "i4"), ("column", "i4")]
    + [("first_child", "i4"), ("default_child", "i4")]
)


cdef class Router:
    """A tree compiled for routing. It trusts the tree's structure."""

    cdef readonly list used_features
    cdef list n_categories  # of each feature in use; -1 if it is ordered
    cdef Step[::1] steps
    cdef int32_t[::1] tables
    cdef const int64_t[::1] cut_offsets, route_offsets
    cdef const Cut[::1] cuts
    cdef const Route[::1] routes

    def __init__(self, tree):
        self.cut_offsets, self.cuts = tree.cuts.offsets, tree.cuts.items
        self.route_offsets, self.routes = tree.routes.offsets, tree.routes.items
        self.steps = np.empty(tree.node_count, STEP)
        used = np.flatnonzero(np.bincount(tree.feature + 1)[1:])
        self.used_features = used.tolist()
        self.n_categories = [
            len(feature.categories) if feature.is_categorical else -1
            for feature in map(tree.features.__getitem__, self.used_features)
        ]
        column_of = np.zeros(len(tree.features), np.intp)
        column_of[used] = np.arange(len(used))
        n_codes = np.array(self.n_categories, np.intp) + 2
        self.fill_tables(self.fill_steps(tree, column_of, n_codes), n_codes)

    cdef Py_ssize_t fill_steps(
        self, tree, const Py_ssize_t[::1] column_of, const Py_ssize_t[::1] n_codes
    ) except -1:
        """Choose each node's test, and return the total length of their tables."""
        cdef const int32_t[::1] feature = tree.feature
        cdef const int32_t[::1] first_child = tree.first_child
        cdef const int32_t[::1] default_branch = tree.default_branch
        cdef Py_ssize_t node, n_routes, n_entries = 0
        cdef Step* step
        for node in range(feature.shape[0]):
            step = &self.steps[node]
            step.test = LEAF
            if feature[node] < 0:
                continue
            step.column = column_of[feature[node]]
            step.first_child = first_child[node]
            step.default_child = node
            if default_branch[node] >= 0:
                step.default_child = first_child[node] + default_branch[node]

            n_routes = self.route_offsets[node + 1] - self.route_offsets[node]
            if n_routes == 0:
                step.test = SEARCH_CUTS
                if self.cut_offsets[node + 1] - self.cut_offsets[node] == 1:
                    step.test = ONE_CUT
                    step.operand = self.cuts[self.cut_offsets[node]].threshold
            elif n_codes[step.column] > max(<Py_ssize_t> SMALL_TABLE, 4 * n_routes):
                step.test = SEARCH_ROUTES
            else:
                step.test = TABLE
                step.operand = n_entries
                n_entries += n_codes[step.column]
        return n_entries

    cdef int fill_tables(self, Py_ssize_t n_entries, const Py_ssize_t[::1] n_codes) except -1:
        cdef Py_ssize_t node, start, i
        cdef Step* step
        self.tables = np.empty(n_entries, np.int32)
        for node in range(self.steps.shape[0]):
            step = &self.steps[node]
            if step.test != TABLE:
                continue
            start = <Py_ssize_t> step.operand
            for i in range(n_codes[step.column]):
                self.tables[start + i] = step.default_child
            for i in range(self.route_offsets[node], self.route_offsets[node + 1]):
                self.tables[start + self.routes[i].code] = (
                    step.first_child + self.routes[i].branch
                )
        return 0

    def route(self, list columns, Py_ssize_t n_rows):
        """Return the node where each row ends, given the columns in use, encoded."""
        ends = np.zeros(n_rows, np.int64)
        cdef Py_ssize_t n_columns = len(self.used_features)
        if n_columns == 0 or n_rows == 0:
            return ends
        cdef int64_t[::1] nodes = ends
        cdef Py_ssize_t i, start = 0, height = min(n_rows, <Py_ssize_t> BLOCK)
        cdef double[:, ::1] block = np.empty((n_columns, height))
        cdef Columns borrowed = Columns(columns, self.n_categories, n_rows)
        with nogil:
            while start < n_rows:
                height = min(height, n_rows - start)
                for i in range(n_columns):
                    load(borrowed.at[i], start, height, &block[i, 0])
                self.descend(block, height, &nodes[start])
                start += height
        return ends

    cdef void descend(
        self, const double[:, ::1] block, Py_ssize_t n_moving, int64_t* nodes
    ) noexcept nogil:
        cdef int32_t moving[BLOCK]
        cdef Py_ssize_t i, row, node, child, n_kept
        cdef const Step* step
        cdef double x
        for i in range(n_moving):
            moving[i] = i
        while n_moving:
            n_kept = 0
            for i in range(n_moving):
                row = moving[i]
                node = nodes[row]
                step = &self.steps[node]
                x = block[step.column, row]
                if x != x:
                    child = step.default_child
                elif step.test == ONE_CUT:
                    child = step.first_child + (x > step.operand)
                elif step.test == TABLE:
                    child = self.tables[<Py_ssize_t> (step.operand + x)]
                elif step.test == SEARCH_CUTS:
                    child = step.first_child + self.count_cuts_below(node, x)
                else:
                    child = self.search_routes(node, <int> x)
                nodes[row] = child
                moving[n_kept] = row
                n_kept += (child != node) & (self.steps[child].test != LEAF)
            n_moving = n_kept

    cdef Py_ssize_t count_cuts_below(self, Py_ssize_t node, double x) noexcept nogil:
        cdef Py_ssize_t low = self.cut_offsets[node], high = self.cut_offsets[node + 1]
        cdef Py_ssize_t middle
        while low < high:
            middle = (low + high) // 2
            if self.cuts[middle].threshold < x:
                low = middle + 1
            else:
                high = middle
        return low - self.cut_offsets[node]

    cdef Py_ssize_t search_routes(self, Py_ssize_t node, int code) noexcept nogil:
        cdef Py_ssize_t low = self.route_offsets[node]
        cdef Py_ssize_t middle, high = self.route_offsets[node + 1]
        while low < high:
            middle = (low + high) // 2
            if self.routes[middle].code == code:
                return self.steps[node].first_child + self.routes[middle].branch
            if self.routes[middle].code < code:
                low = middle + 1
            else:
                high = middle
        return self.steps[node].default_child


cdef void load(
    Column column, Py_ssize_t start, Py_ssize_t count, double* out
) noexcept nogil:
    if column.n_categories < 0:
        memcpy(out, <const double*> column.data + start, count * sizeof(double))
    else:
        copy_codes(column, start, count, out, 1)
