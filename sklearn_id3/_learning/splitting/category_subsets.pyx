"""Divide a categorical column's values into two sets.

With two classes, or in regression, the best sets lie either side of a cut through the
values in order of their rate or mean (Breiman et al., 1984). With more classes, that
order is tried for each of the heaviest few.
"""

cimport cython
from libc.math cimport INFINITY, exp2, log2, sqrt
from libc.stdlib cimport qsort
from libc.string cimport memset

from .category_table cimport Value, add_value, consider_side
from .split cimport outweighs

import numpy as np

from ..._tree import policy

cdef double CLASS_TIE = policy.CLASS_TIE

cdef enum:
    MOST_RANKINGS = 8

# Rates this close, in probability or in standard deviations, stay together.
cdef double SAME_RATE = 1e-10

RANKED = np.dtype([("rate", "f8"), ("value", "i4")])


@cython.final
cdef class SubsetFinder:
    def __init__(self, CategoryTable table):
        self.node, self.table = table.node, table
        self.ranking = np.empty(table.values.shape[0], RANKED)
        self.side, self.rest = np.empty((2, table.data.n_classes))

    cdef Py_ssize_t halve(self, Split* split) noexcept nogil:
        """Give the table's values their branches; return how many orders were tried."""
        cdef Value* values = &self.table.values[0]
        cdef Py_ssize_t i, _, cut, by_class = -1, n = self.table.n_values
        cdef Py_ssize_t n_rankings = 1
        if self.node.n_classes > 2:
            n_rankings = min(self.node.n_classes, <Py_ssize_t> MOST_RANKINGS)
        split.decrease = -INFINITY
        self.table.n_branches = 1
        for _ in range(n_rankings):
            by_class = self.next_heaviest(by_class) if n_rankings > 1 else 0
            self.rank_values(by_class)
            cut = self.best_cut(split)
            if cut:
                self.table.n_branches = 2
                for i in range(n):
                    values[self.ranking[i].value].branch = i >= cut
        if self.table.n_branches == 2 and values[0].branch:
            for i in range(n):
                values[i].branch = not values[i].branch
        split.bits = n - 1 + log2(1 - exp2(1 - n))  # of 2**(n - 1) - 1 ways
        return n_rankings

    cdef Py_ssize_t next_heaviest(self, Py_ssize_t after) noexcept nogil:
        """Return the class that follows one in order of weight; the first after -1."""
        cdef const double* totals = &self.node.totals[0]
        cdef Py_ssize_t k, best = -1
        for k in range(self.node.n_classes):
            if after < 0 or comes_before(totals, after, k):
                if best < 0 or comes_before(totals, k, best):
                    best = k
        return max(best, 0)

    cdef void rank_values(self, Py_ssize_t by_class) noexcept nogil:
        cdef const Value* values = &self.table.values[0]
        cdef Py_ssize_t v, c
        for v in range(self.table.n_values):
            self.ranking[v] = Ranked(0, v)
            for c in range(values[v].start, values[v + 1].start):
                if self.table.cells[c].label == by_class:
                    self.ranking[v].rate = self.table.cells[c].weight / values[v].weight
        qsort(&self.ranking[0], self.table.n_values, sizeof(Ranked), by_rate)

    cdef Py_ssize_t best_cut(self, Split* split) noexcept nogil:
        """Return how many ranked values go left; 0 if no cut improves the split."""
        cdef const Ranked* ranking = &self.ranking[0]
        cdef Py_ssize_t i, cut = 0, n = self.table.n_values
        cdef double weight = 0, size = 0, close = SAME_RATE
        if self.table.data.is_regression:
            close *= sqrt(self.node.squared_error / self.node.weight)
        # Values that are all alike still make a split, of no gain.
        cdef bint all_alike = ranking[n - 1].rate - ranking[0].rate <= close
        if all_alike:
            for i in range(n):
                self.ranking[i].value = i
        memset(&self.side[0], 0, self.node.n_classes * sizeof(double))
        for i in range(n - 1):
            add_value(self.table, ranking[i].value, &self.side[0])
            weight += self.table.values[ranking[i].value].weight
            size += self.table.values[ranking[i].value].size
            if all_alike or ranking[i + 1].rate - ranking[i].rate > close:
                if consider_side(
                    self.table, &self.side[0], weight, size, &self.rest[0], split
                ):
                    cut = i + 1
        return cut


cdef inline bint comes_before(
    const double* totals, Py_ssize_t a, Py_ssize_t b
) noexcept nogil:
    return a != b and outweighs(totals[a], totals[b], a < b, CLASS_TIE)


cdef int by_rate(const void* first, const void* second) noexcept nogil:
    cdef const Ranked* a = <const Ranked*> first
    cdef const Ranked* b = <const Ranked*> second
    return (a.rate > b.rate) - (a.rate < b.rate) or a.value - b.value
