"""Merge the branches of similar values."""

cimport cython
from libc.math cimport INFINITY, log2
from libc.string cimport memset

from .category_table cimport Value, add_value
from .criteria cimport (
    ENTROPY,
    Lookups,
    Measure,
    branch_purity,
    combine,
    purity,
    term,
    xlogx,
)
from .node cimport clear, decrease_to, penalty, split_information
from .split cimport outweighs, to_beat_after

from functools import lru_cache

import numpy as np

from ..._tree import policy

cdef double CLASS_TIE = policy.CLASS_TIE
# Under this split information, rounding could decide which ratio is the best.
cdef double LEAST_SPREAD = 1e-3

cdef enum:
    # Merging pairs takes cubic time, so more branches than this are binned first.
    MAX_GROUPS = 128
    # From here on S(n, k) / k**n is constant to twelve digits, for k <= MAX_GROUPS.
    MAX_STIRLING_ROW = 4096


@lru_cache(maxsize=4)
def stirling_shares(n_rows):
    """Tabulate log2(S(n, k) / k**n), where S counts partitions of n things into k."""
    k = np.arange(1.0, min(n_rows, <int> MAX_GROUPS) + 1)
    shares = np.zeros((n_rows + 1, len(k) + 1))
    shares[0, 0] = 1
    for n in range(1, n_rows + 1):
        joins, opens = shares[n - 1, 1:], shares[n - 1, : len(k)]
        shares[n, 1:] = joins + opens * ((k - 1) / k) ** (n - 1) / k
    return np.log2(shares, out=shares, where=shares > 0)


@cython.final
cdef class Grouper:
    def __init__(self, CategoryTable table):
        self.rules, self.node, self.table = table.rules, table.node, table
        n_values = table.values.shape[0]
        n_groups = min(n_values, <int> MAX_GROUPS)
        self.log_shares = stirling_shares(min(n_values, <int> MAX_STIRLING_ROW))
        self.logs = np.array([log2(k) for k in range(n_groups + 1)])
        self.group_of_branch = np.empty(n_values, np.int32)
        self.amounts = np.empty((n_groups, self.node.room))
        self.losses = np.empty((n_groups, n_groups))
        self.weights, self.purities, self.least_losses = np.empty((3, n_groups))
        self.alive, self.merged_into, self.merged_at = np.empty((3, n_groups), np.int32)

    cdef bint may_merge(self, const Branches* branches) noexcept nogil:
        """A shortcut: return False if it is sure that no merging betters the ratio.

        In growth, that includes one that could not repay its penalty.

        Merging raises no gain, and it is charged the penalty. The split information
        stays above the gain, and falls most if the heaviest branches all join.
        """
        cdef Py_ssize_t n_groups, n_joined, n = branches.n
        if n > MAX_GROUPS:
            return True
        cdef double gain = decrease_to(self.node, ENTROPY, branches.purity)
        cdef double spread = split_information(self.node, branches.xlogx_sum)
        if spread < LEAST_SPREAD:
            return True
        cdef double ratio = (gain - penalty(self.node, 0, n) * self.rules.mdl) / spread
        cdef double share = branches.heaviest / self.node.weight
        cdef double net_gain, least_spread
        cdef double most = gain + 2 * self.node.tolerance[<int> ENTROPY]
        for n_groups in range(2, n):
            net_gain = most - penalty(self.node, self.bits(n, n_groups), n_groups)
            n_joined = n - n_groups + 1
            least_spread = spread - share * n_joined * self.logs[n_joined]
            if self.rules.mdl and self.rules.is_choosing and net_gain < 0:
                continue
            if not (self.rules.mdl and net_gain < ratio * max(least_spread, gain) > 0):
                return True
        return False

    cdef double merge_branches(self, Split* split) noexcept nogil:
        """Regroup the table's branches; set the split's bits, and return the work.

        The pair that loses least information merges, again and again. Of the levels
        passed, the one with the best gain ratio is kept; on a tie, the smallest.
        """
        cdef Measure measure = self.rules.information
        cdef Py_ssize_t i, a, n_alive, n_groups = self.start_groups()
        cdef Py_ssize_t best_level = n_groups, n = self.table.n_branches
        cdef double total, spread, gain, best_ratio = -INFINITY
        for a in range(n_groups):
            self.measure_losses(a, a + 1, n_groups)
        for n_alive in range(n_groups, 1, -1):
            total = spread = 0
            for i in range(n_alive):
                total += self.purities[self.alive[i]]
                spread += xlogx(self.node.lookups, self.weights[self.alive[i]])
            gain = decrease_to(self.node, measure, total)
            spread = split_information(self.node, spread)
            if self.rules.mdl:
                gain -= penalty(self.node, self.bits(n, n_alive), n_alive)
            if spread > 0 and (
                gain + self.node.tolerance[<int> measure] >= best_ratio * spread
            ):
                best_level, best_ratio = n_alive, gain / spread
            if n_alive > 2:
                self.merge_nearest(n_alive)

        # Number the groups of the best level; `alive` is free to hold the numbers.
        n_alive = 0
        for a in range(n_groups):
            if self.merged_at[a] > best_level:
                self.alive[a] = self.alive[self.merged_into[a]]
            else:
                self.alive[a] = n_alive
                n_alive += 1
        cdef Value* values = &self.table.values[0]
        for i in range(self.table.n_values):
            values[i].branch = self.alive[self.group_of_branch[values[i].branch]]
        split.bits = self.bits(n, best_level)
        self.table.n_branches = best_level
        return n_groups * n_groups * (n_groups + self.node.n_classes)

    cdef Py_ssize_t start_groups(self) noexcept nogil:
        """Make a group of each branch or bin, and return how many there are."""
        cdef Py_ssize_t g, v, n_groups = self.table.n_branches
        if n_groups > MAX_GROUPS:
            n_groups = self.bin_branches()
        else:
            for g in range(n_groups):
                self.group_of_branch[g] = g
        for g in range(n_groups):
            clear(&self.amounts[g, 0], self.node.n_classes)
            self.weights[g], self.alive[g], self.merged_at[g] = 0, g, 0
            self.least_losses[g] = INFINITY
        for v in range(self.table.n_values):
            g = self.group_of_branch[self.table.values[v].branch]
            add_value(self.table, v, &self.amounts[g, 0])
            self.weights[g] += self.table.values[v].weight
        for g in range(n_groups):
            self.purities[g] = self.group_purity(&self.amounts[g, 0], self.weights[g])
        return n_groups

    cdef Py_ssize_t bin_branches(self) noexcept nogil:
        """Put branches whose first values predict much the same into one group."""
        cdef int32_t group_of_bin[MAX_GROUPS]
        cdef Py_ssize_t v, index, n_branches = 0, n_groups = 0
        cdef double place, lowest = INFINITY, highest = -INFINITY
        for v in range(self.table.n_values):
            place = place_of(self.table, v)
            lowest, highest = min(lowest, place), max(highest, place)
        memset(group_of_bin, -1, sizeof(group_of_bin))
        for v in range(self.table.n_values):
            if self.table.values[v].branch < n_branches:
                continue
            # Values that are all alike still get two bins, for a split of no gain.
            index = n_branches > 0
            if highest - lowest > 1e-9 * max(highest, -lowest):
                place = (place_of(self.table, v) - lowest) / (highest - lowest)
                index = <Py_ssize_t> (place * (MAX_GROUPS - 1) + 1e-6)
            if group_of_bin[index] < 0:
                group_of_bin[index] = n_groups
                n_groups += 1
            self.group_of_branch[n_branches] = group_of_bin[index]
            n_branches += 1
        return n_groups

    cdef void merge_nearest(self, Py_ssize_t n_alive) noexcept nogil:
        cdef Py_ssize_t i, j, k, a = self.alive[0], at = 1
        cdef double least, to_beat = -INFINITY
        cdef double tolerance = self.node.tolerance[<int> self.rules.information]
        cdef const double* losses
        tolerance *= self.node.weight
        for i in range(n_alive - 1):
            if -self.least_losses[self.alive[i]] <= to_beat:
                continue
            losses, least = &self.losses[self.alive[i], 0], INFINITY
            for j in range(i + 1, n_alive):
                least = min(least, losses[self.alive[j]])
                if -losses[self.alive[j]] > to_beat:
                    a, at = self.alive[i], j
                    to_beat = to_beat_after(-losses[self.alive[j]], tolerance)
            self.least_losses[self.alive[i]] = least

        cdef Py_ssize_t b = self.alive[at]
        self.merged_into[b], self.merged_at[b] = a, n_alive
        for k in range(self.node.n_classes):
            self.amounts[a, k] += self.amounts[b, k]
        self.weights[a] += self.weights[b]
        self.purities[a] = self.group_purity(&self.amounts[a, 0], self.weights[a])
        for i in range(at, n_alive - 1):
            self.alive[i] = self.alive[i + 1]
        self.measure_losses(a, 0, n_alive - 1)

    cdef void measure_losses(
        self, Py_ssize_t group, Py_ssize_t start, Py_ssize_t stop
    ) noexcept nogil:
        """Find what a group would lose by joining each in a range of `alive`."""
        cdef Py_ssize_t n_classes = self.node.n_classes
        cdef Measure measure = self.rules.information
        # Constants unroll the commonest loops.
        if measure == ENTROPY and n_classes == 2:
            measure_losses_by(self, ENTROPY, 2, group, start, stop)
        elif measure == ENTROPY and n_classes == 3:
            measure_losses_by(self, ENTROPY, 3, group, start, stop)
        else:
            measure_losses_by(self, measure, n_classes, group, start, stop)

    cdef double group_purity(
        self, const double* amounts, double weight
    ) noexcept nogil:
        cdef Measure measure = self.rules.information
        return branch_purity(
            measure, self.node.lookups, amounts, self.node.n_classes, weight
        )

    cdef double bits(self, Py_ssize_t n, Py_ssize_t n_groups) noexcept nogil:
        """Return log2 of the ways to put n branches into so many groups."""
        if n_groups == n:
            return 0
        return n * self.logs[n_groups] + self.log_shares[
            min(n, self.log_shares.shape[0] - 1), n_groups
        ]


cdef inline void measure_losses_by(
    Grouper grouper,
    Measure measure,
    Py_ssize_t n_classes,
    Py_ssize_t a,
    Py_ssize_t start,
    Py_ssize_t stop,
) noexcept nogil:
    cdef Lookups lookups = grouper.node.lookups
    cdef const double* own = &grouper.amounts[a, 0]
    cdef const double* other
    cdef Py_ssize_t i, k, b, first
    cdef double combined, joined, loss
    for i in range(start, stop):
        b = grouper.alive[i]
        if b == a:
            continue
        other, combined, first = &grouper.amounts[b, 0], 0, min(a, b)
        for k in range(n_classes):
            joined = term(measure, lookups, k, own[k] + other[k])
            combined = combine(measure, combined, 0, joined)
        loss = grouper.purities[a] + grouper.purities[b] - purity(
            measure, lookups, combined, grouper.weights[a] + grouper.weights[b]
        )
        grouper.losses[first, max(a, b)] = loss
        grouper.least_losses[first] = min(grouper.least_losses[first], loss)


cdef double place_of(CategoryTable table, Py_ssize_t v) noexcept nogil:
    """Place a value on a line: by its mean, or by its top class and then its share."""
    cdef Py_ssize_t c, top = 0
    cdef double most = -INFINITY
    if table.values[v].start == table.values[v + 1].start:
        return 0
    for c in range(table.values[v].start, table.values[v + 1].start):
        most = max(most, table.cells[c].weight)
    if table.data.is_regression:
        return most / table.values[v].weight
    top = table.node.n_classes
    for c in range(table.values[v].start, table.values[v + 1].start):
        if outweighs(table.cells[c].weight, most, True, CLASS_TIE):
            top = min(top, table.cells[c].label)
    return top + most / table.values[v].weight
