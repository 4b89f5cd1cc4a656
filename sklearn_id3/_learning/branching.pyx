"""Which of a categorical column's values go down which branch."""

cimport cython
from libc.math cimport INFINITY, log2
from libc.string cimport memcpy, memset

from .criteria cimport row_purity, xlogx
from .node cimport (
    ALLOWED,
    LEAVES_TOO_SMALL,
    ONE_VALUE,
    can_be_leaf,
    compare_within_feature,
    fall_to,
    split_information,
)
from .tally cimport Value, add_value, value_purity

import numpy as np

cdef enum:
    POOLED = -1


@cython.final
cdef class Brancher:
    def __init__(self, Node node, Tally tally, dataset):
        self.node, self.tally = node, tally
        self.grouper = Grouper(node, tally, dataset) if node.rules.grouped else None
        self.rows = np.empty((2, dataset.n_classes))
        self.first_in_branch = np.empty(tally.values.shape[0], np.int32)

    cdef void find(self, Split* split) noexcept nogil:
        """Give each value in the tally its branch, and measure that split."""
        if self.tally.n_values < 2:
            split.bar = ONE_VALUE
            return
        self.choose_branches(split)
        self.node.work += self.tally.n_values * self.node.n_classes
        if self.tally.n_branches < 2:
            split.bar = LEAVES_TOO_SMALL
            return

        split.bar, split.n_branches = ALLOWED, self.tally.n_branches
        self.link_branches()
        split.fall = split.gain = self.fall(self.node.rules.measure)
        if self.node.rules.needs_gain:
            split.gain = self.fall(self.node.rules.information)
        if self.node.rules.per_split_info:
            split.split_info = self.split_info()

    cdef void choose_branches(self, Split* split) noexcept nogil:
        if self.node.rules.binary:
            self.single_out(split)
            return
        self.branch_per_value()
        if self.node.rules.grouped and self.tally.n_branches > 2:
            split.bits = self.grouper.merge_branches()

    cdef void branch_per_value(self) noexcept nogil:
        """Give each value a branch, but one between them to those too rare for one.

        If even that pool is too small, it joins the value that it is most like.
        """
        cdef Value* values = &self.tally.values[0]
        cdef Py_ssize_t v, n_branches = 0, n = self.tally.n_values
        cdef double pool_weight = 0, pool_size = 0
        for v in range(n):
            values[v].branch = v
            if not can_be_leaf(self.node, values[v].weight, values[v].size):
                values[v].branch = POOLED
                pool_weight += values[v].weight
                pool_size += values[v].size
        self.tally.n_branches = n
        if pool_weight == 0:
            return

        if not can_be_leaf(self.node, pool_weight, pool_size):
            values[self.nearest_to_pool(pool_weight)].branch = POOLED
        cdef Py_ssize_t pool = -1
        for v in range(n):
            if values[v].branch == POOLED and pool >= 0:
                values[v].branch = pool
                continue
            if values[v].branch == POOLED:
                pool = n_branches
            values[v].branch = n_branches
            n_branches += 1
        self.tally.n_branches = n_branches

    cdef Py_ssize_t nearest_to_pool(self, double pool_weight) noexcept nogil:
        """Return the unpooled value that loses least information by joining it."""
        cdef Measure measure = self.node.rules.information
        cdef Py_ssize_t v, nearest = 0, n_classes = self.node.n_classes
        cdef double* pool = &self.rows[0, 0]
        cdef double* joined = &self.rows[1, 0]
        cdef double weight, loss, to_beat = INFINITY
        memset(pool, 0, n_classes * sizeof(double))
        for v in range(self.tally.n_values):
            if self.tally.values[v].branch == POOLED:
                add_value(self.tally, v, pool)
        for v in range(self.tally.n_values):
            if self.tally.values[v].branch == POOLED:
                continue
            memcpy(joined, pool, n_classes * sizeof(double))
            add_value(self.tally, v, joined)
            weight = pool_weight + self.tally.values[v].weight
            loss = value_purity(self.tally, measure, v) - row_purity(
                measure, self.node.lookups, joined, n_classes, weight
            )
            if loss < to_beat:
                nearest = v
                to_beat = loss - self.node.tolerance[<int> measure] * self.node.weight
        return nearest

    cdef void single_out(self, Split* split) noexcept nogil:
        """Send the best value down branch 0, and all else down branch 1."""
        cdef Value* values = &self.tally.values[0]
        cdef Py_ssize_t v, lone = -1, n = self.tally.n_values
        cdef double fall, gain = 0
        # Of two values, either one makes the same split.
        cdef Py_ssize_t n_ways = n if n > 2 else 1
        split.fall = -INFINITY
        for v in range(n_ways):
            if not can_be_leaf(self.node, values[v].weight, values[v].size):
                continue
            if not rest_can_be_leaf(self.node, &values[v]):
                continue
            fall = self.lone_fall(self.node.rules.measure, v)
            if self.node.rules.ties_to_gain:
                gain = self.lone_fall(self.node.rules.information, v)
            if compare_within_feature(self.node, fall, gain, split) > 0:
                lone, split.fall, split.gain = v, fall, gain
        for v in range(n):
            values[v].branch = v != lone
        self.tally.n_branches = 1 if lone < 0 else 2
        split.default_branch, split.bits = 1, log2(n_ways)

    cdef double lone_fall(self, Measure measure, Py_ssize_t v) noexcept nogil:
        cdef double* rest = &self.rows[0, 0]
        cdef Py_ssize_t k, n_classes = self.node.n_classes
        cdef double weight = max(self.node.weight - self.tally.values[v].weight, 0.0)
        memset(rest, 0, n_classes * sizeof(double))
        add_value(self.tally, v, rest)
        for k in range(n_classes):
            rest[k] = self.node.totals[k] - rest[k]
            if not self.node.is_regression:
                rest[k] = min(max(rest[k], 0.0), weight)  # against rounding
        return fall_to(
            self.node,
            measure,
            value_purity(self.tally, measure, v)
            + row_purity(measure, self.node.lookups, rest, n_classes, weight),
        )

    cdef void link_branches(self) noexcept nogil:
        cdef Value* values = &self.tally.values[0]
        cdef Py_ssize_t v
        for v in range(self.tally.n_branches):
            self.first_in_branch[v] = -1
        for v in range(self.tally.n_values):
            values[v].next_in_branch = self.first_in_branch[values[v].branch]
            self.first_in_branch[values[v].branch] = v

    cdef double fall(self, Measure measure) noexcept nogil:
        cdef const Value* values = &self.tally.values[0]
        cdef double* amounts = &self.rows[0, 0]
        cdef Py_ssize_t branch, v, n_classes = self.node.n_classes
        cdef double weight, total = 0
        for branch in range(self.tally.n_branches):
            v = self.first_in_branch[branch]
            if values[v].next_in_branch < 0:
                total += value_purity(self.tally, measure, v)
                continue
            memset(amounts, 0, n_classes * sizeof(double))
            weight = 0
            while v >= 0:
                add_value(self.tally, v, amounts)
                weight += values[v].weight
                v = values[v].next_in_branch
            total += row_purity(measure, self.node.lookups, amounts, n_classes, weight)
        return fall_to(self.node, measure, total)

    cdef double split_info(self) noexcept nogil:
        cdef Py_ssize_t branch, v
        cdef double weight, total = 0
        for branch in range(self.tally.n_branches):
            v, weight = self.first_in_branch[branch], 0
            while v >= 0:
                weight += self.tally.values[v].weight
                v = self.tally.values[v].next_in_branch
            total += xlogx(self.node.lookups, weight)
        return split_information(self.node, total)


cdef inline bint rest_can_be_leaf(Node node, const Value* lone) noexcept nogil:
    # Without a size limit, a value's size is not counted and may exceed the node's.
    return can_be_leaf(
        node, max(node.weight - lone.weight, 0.0), max(node.size - lone.size, 0.0)
    )
