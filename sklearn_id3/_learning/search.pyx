"""Choose a node's split among the features, or a reason to stop."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport INFINITY
from libc.string cimport memset

from .node cimport ALLOWED, BELOW_AVERAGE, COSTS_TOO_MUCH, Entry, compare, entries

import numpy as np

# In the order of the enumerations Stop and Bar.
STOPS = (None, "pure", "impurity", "depth", "size", "no_split", "min_gain")
BARS = (None, "one_value", "leaf_size", "penalty", "below_average")

# About this many rows are scanned, some 20 ms, between calls of the checkpoint.
cdef double WORK_PER_CHECKPOINT = 4e6
cdef double WORK_PER_FEATURE = 50


@cython.final
cdef class Search:
    """The split search. `checkpoint` is called now and then, and may raise."""

    def __init__(self, dataset, settings, checkpoint):
        self.node = Node(dataset, settings)
        self.cuts = CutFinder(self.node, dataset)
        self.tally = Tally(self.node, dataset)
        self.brancher = Brancher(self.node, self.tally, dataset)
        self.checkpoint = checkpoint
        self.n_codes, self.slot = dataset.n_codes, dataset.slot
        self.is_dense = dataset.is_dense
        self.branches = np.empty(dataset.n_rows, np.int32)
        self.branch_of_code = np.empty(self.tally.values.shape[0], np.int32)
        self.splits = <Split*> PyMem_Malloc(self.slot.shape[0] * sizeof(Split))
        if self.splits == NULL:
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.splits)

    def survey(self, int depth):
        """Treat all rows as a node at this depth, and report every feature's split.

        Returns the fields of `Survey`.
        """
        cdef Split split
        cdef int feature
        self.node.enter(0, self.branches.shape[0], depth)
        stop = STOPS[self.choose(&split)]
        best = -1 if stop else split.feature
        self.node.prepare_search()
        self.find_all()
        reports = []
        for feature in range(self.slot.shape[0]):
            split = self.splits[feature]
            report = dict(split, bar=BARS[split.bar], branches=None)
            if split.n_branches:
                self.assign(&split)
                report["branches"] = np.array(
                    self.branches, np.int8 if split.n_branches < 128 else np.int32
                )
            reports.append(report)
        return self.node.impurity, stop, best, reports

    cdef int choose(self, Split* best) except -1 nogil:
        """Find the best split of the current node; return GO_ON or why not to."""
        cdef Stop stop = self.reason_not_to_search()
        if stop != GO_ON:
            return stop
        cdef int feature
        best.feature = -1
        if self.needs_average():
            self.find_all()
            for feature in range(self.slot.shape[0]):
                self.keep_better(&self.splits[feature], best)
        else:
            self.find_best(best)
        if best.feature < 0:
            return NO_SPLIT
        if best.score + best.tolerance < self.node.rules.min_gain:
            return TOO_LITTLE_GAIN
        return GO_ON

    cdef Stop reason_not_to_search(self) noexcept nogil:
        if self.node.is_pure:
            return PURE
        if self.node.rules.impurity_threshold > 0 and (
            self.node.impurity <= self.node.rules.impurity_threshold * (1 + 1e-12)
        ):
            return PURE_ENOUGH
        if self.node.depth >= self.node.rules.max_depth:
            return TOO_DEEP
        if self.node.size < self.node.rules.min_split_size:
            return TOO_SMALL
        return GO_ON

    cdef int find_best(self, Split* best) except -1 nogil:
        """Go through the features from the left, as far as one could still win."""
        cdef double perfect = self.node.most_fall[<int> self.node.rules.measure]
        if self.node.rules.per_split_info:
            perfect = 1
        if self.node.rules.times_weight:
            perfect *= self.node.weight
        cdef bint is_scaled = self.node.rules.mdl or self.node.rules.per_split_info
        cdef double floor = -INFINITY
        cdef Split split
        cdef int feature
        self.tally.count_dense_columns()
        for feature in range(self.slot.shape[0]):
            self.find(feature, floor, &split)
            if self.keep_better(&split, best):
                # Ties go left, so nothing later can win. Most tiny nodes end so.
                if best.score + best.tolerance / 2 >= perfect:
                    break
                if not is_scaled:
                    floor = best.fall
        return 0

    cdef int find_all(self) except -1 nogil:
        """Fill `splits` for every feature."""
        cdef int feature
        self.tally.count_dense_columns()
        for feature in range(self.slot.shape[0]):
            self.find(feature, -INFINITY, &self.splits[feature])
        if self.needs_average():
            self.bar_below_average()
        return 0

    cdef bint needs_average(self) noexcept nogil:
        return self.node.rules.mdl and self.node.rules.per_split_info

    cdef bint keep_better(self, const Split* split, Split* best) noexcept nogil:
        if split.bar != ALLOWED or (best.feature >= 0 and not self.beats(split, best)):
            return False
        best[0] = split[0]
        return True

    cdef void bar_below_average(self) noexcept nogil:
        """As in C4.5, keep a ratio from winning by a tiny split information alone."""
        cdef double tolerance = self.node.tolerance[<int> self.node.rules.information]
        cdef double total = 0
        cdef Py_ssize_t j, n_allowed = 0
        for j in range(self.slot.shape[0]):
            if self.splits[j].bar == ALLOWED:
                total += net_gain(&self.splits[j])
                n_allowed += 1
        for j in range(self.slot.shape[0]):
            if self.splits[j].bar == ALLOWED:
                if net_gain(&self.splits[j]) + tolerance < total / n_allowed:
                    self.splits[j].bar = BELOW_AVERAGE

    cdef int find(self, int feature, double floor, Split* split) except -1 nogil:
        """Find and score a feature's best split, if its fall is above `floor`."""
        cdef int slot = self.slot[feature]
        memset(split, 0, sizeof(Split))
        split.feature, split.default_branch = feature, -1
        split.threshold = INFINITY
        if not self.n_codes[feature]:
            self.cuts.find(slot, floor, split)
        elif self.is_dense[feature] and self.node.rules.is_textbook:
            self.tally.measure_dense(slot, split)
        else:
            self.load(feature)
            self.brancher.find(split)
        if split.bar == ALLOWED:
            self.score(split)

        self.node.work += self.node.n_rows + WORK_PER_FEATURE
        if self.node.work > WORK_PER_CHECKPOINT:
            self.node.work = 0
            with gil:
                self.checkpoint()
        return 0

    cdef void load(self, int feature) noexcept nogil:
        cdef int slot = self.slot[feature]
        if self.is_dense[feature]:
            self.tally.load_dense(slot)
        else:
            self.tally.load_sorted(slot, self.cuts.values(slot))

    cdef void score(self, Split* split) noexcept nogil:
        """Turn a split's fall into the score by which features compete."""
        cdef double scale = 1
        cdef int information = self.node.rules.information
        split.tolerance = self.node.tolerance[<int> self.node.rules.measure]
        if split.fall <= split.tolerance:
            split.fall = 0
        if self.node.rules.per_split_info:
            scale = 1 / split.split_info if split.fall and split.split_info > 0 else 0
        if self.node.rules.times_weight:
            scale = self.node.weight
        if self.node.rules.mdl and split.bits > 0:
            split.penalty = split.bits / self.node.size
            if net_gain(split) <= self.node.tolerance[information]:
                split.bar = COSTS_TOO_MUCH
                return
            # Any criterion keeps the share of its score that the gain keeps.
            scale *= net_gain(split) / split.gain
        split.score = split.fall * scale
        split.tolerance *= scale

    cdef bint beats(self, const Split* split, const Split* best) noexcept nogil:
        cdef int order = compare(
            split.score, best.score, max(split.tolerance, best.tolerance)
        )
        if order == 0 and self.node.rules.ties_to_gain:
            order = compare(
                net_gain(split),
                net_gain(best),
                self.node.tolerance[<int> self.node.rules.information],
            )
        return order > 0

    cdef void assign(self, const Split* split) noexcept nogil:
        """Fill `branches` for the rows. A categorical split is left in the tally."""
        cdef int slot = self.slot[split.feature]
        cdef int32_t* branches = &self.branches[0]
        if not self.n_codes[split.feature]:
            self.cuts.assign(slot, split, branches)
            return

        cdef Split again
        cdef Py_ssize_t i, width, shift
        cdef const uint8_t* codes
        cdef const double* values
        cdef int32_t* branch_of_code = &self.branch_of_code[0]
        cdef const Entry* rows = entries(self.node, 0)
        self.load(split.feature)
        self.brancher.choose_branches(&again)
        for i in range(self.tally.n_values):
            branch_of_code[self.tally.values[i].code] = self.tally.values[i].branch
        if self.is_dense[split.feature]:
            codes, width = &self.tally.codes[0, slot], self.tally.codes.shape[1]
            shift = self.tally.code_shifts[slot]
            for i in range(self.node.n_rows):
                branches[i] = branch_of_code[codes[rows[i].row * width] - shift]
        else:
            values = self.cuts.values(slot)
            for i in range(self.node.n_rows):
                branches[i] = branch_of_code[<Py_ssize_t> values[rows[i].row]]


cdef inline double net_gain(const Split* split) noexcept nogil:
    return split.gain - split.penalty
