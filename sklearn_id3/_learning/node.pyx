"""The node that is being split: its rows, its totals, and the rules of growth."""

cimport cython

from .criteria cimport CHI_SQUARE, ENTROPY, purity, row_purity, term

import numpy as np

# Falls tie within this share of the largest possible, plus the formulas' rounding.
cdef double TIE = 1e-10
cdef double ROUNDING = 1e-14
# Limits give this much, so that the order in which weights were summed is moot.
cdef double SLACK = 1 - 1e-12


@cython.final
cdef class Node:
    def __init__(self, dataset, settings):
        criterion, examples = settings.criterion, dataset.examples
        self.rules = dict(
            criterion._asdict(),
            binary=settings.categorical_split == "binary",
            grouped=settings.categorical_split == "grouped",
            mdl=settings.mdl,
            is_textbook=settings.categorical_split == "multiway"
            and criterion.measure == ENTROPY
            and settings.min_leaf_size <= 1
            and settings.min_leaf_weight == 0,
            needs_gain=criterion.measure != criterion.information
            and (settings.mdl or criterion.ties_to_gain),
            max_depth=settings.max_depth,
            min_split_size=settings.min_split_size * SLACK,
            min_leaf_size=settings.min_leaf_size * SLACK * (settings.min_leaf_size > 1),
            min_leaf_weight=settings.min_leaf_weight * SLACK,
            impurity_threshold=settings.impurity_threshold,
            min_gain=settings.min_gain,
        )
        self.orders = dataset.orders
        self.is_weighted = examples.weights is not None
        self.has_sizes = examples.sizes is not None
        self.is_regression = examples.classes is None
        self.weights, self.sizes = examples.weights, examples.sizes
        self.targets = examples.targets if self.is_regression else None
        # Scratch by row is each thread's own, or they would fight over cache lines.
        self.amounts = np.empty(dataset.n_rows if self.is_regression else 0)

        n_classes = dataset.n_classes
        self.label_of, self.number_of, self.counts = np.zeros((3, n_classes), np.int32)
        self.totals, self.rarity, self.label_weights = np.zeros((3, n_classes))
        self.xlogx = dataset.xlogx
        self.lookups.n_xlogx = self.xlogx.shape[0]
        self.lookups.xlogx = &self.xlogx[0] if self.xlogx.shape[0] else NULL
        self.lookups.rarity = &self.rarity[0]

    cdef void enter(self, Py_ssize_t start, Py_ssize_t end, int depth) noexcept nogil:
        """Become the node that holds these positions."""
        self.start, self.n_rows, self.depth = start, end - start, depth
        cdef const Entry* rows = entries(self, 0)
        cdef Py_ssize_t i
        self.size = self.n_rows
        if self.has_sizes:
            self.size = 0
            for i in range(self.n_rows):
                self.size += self.sizes[rows[i].row]
        if self.is_regression:
            self.total_residuals()
        else:
            self.total_classes()
        self.impurity = 0
        if not self.is_pure:
            self.prepare_search()
            self.impurity = self.most_fall[<int> self.rules.impurity]

    cdef void prepare_search(self) noexcept nogil:
        """Gauge the measures in use. A criterion's impurity is one of these two."""
        self.gauge(self.rules.measure)
        if self.rules.information != self.rules.measure:
            self.gauge(self.rules.information)

    cdef void total_classes(self) noexcept nogil:
        cdef const Entry* rows = entries(self, 0)
        cdef Py_ssize_t i, label, n_labels = self.counts.shape[0]
        cdef int32_t* counts = &self.counts[0]
        for label in range(n_labels):
            counts[label] = 0
        for i in range(self.n_rows):
            counts[rows[i].label] += 1
        if self.is_weighted:
            self.label_weights[:] = 0
            for i in range(self.n_rows):
                self.label_weights[rows[i].label] += self.weights[rows[i].row]

        self.n_classes = 0
        self.weight = 0
        for label in range(n_labels):
            if counts[label]:
                i = self.n_classes
                self.label_of[i], self.number_of[label] = label, i
                self.totals[i] = (
                    self.label_weights[label] if self.is_weighted else counts[label]
                )
                self.weight += self.totals[i]
                self.n_classes += 1
        self.is_pure = self.n_classes == 1

    cdef void total_residuals(self) noexcept nogil:
        """Centre the targets on this node's mean, so that large ones lose nothing."""
        cdef const Entry* rows = entries(self, 0)
        cdef Py_ssize_t i, row
        cdef double first = self.targets[rows[0].row]
        cdef double residual, weight = 0, total = 0, squares = 0
        cdef bint differs = False
        for i in range(self.n_rows):
            row = rows[i].row
            weight += weight_of(self, row)
            total += weight_of(self, row) * (self.targets[row] - first)
            differs |= self.targets[row] != first
        self.weight, self.mean = weight, first + total / weight
        self.is_pure = not differs

        total = 0
        for i in range(self.n_rows):
            row = rows[i].row
            residual = self.targets[row] - self.mean
            self.amounts[row] = weight_of(self, row) * residual
            total += self.amounts[row]
            squares += self.amounts[row] * residual
        self.n_classes = 1
        self.totals[0] = total
        self.squared_error = squares

    cdef void gauge(self, Measure measure) noexcept nogil:
        """Find the node's own purity, and how far a perfect split would raise it."""
        cdef Py_ssize_t k, m = measure
        cdef double alone, perfect = 0
        if measure == CHI_SQUARE:
            for k in range(self.n_classes):
                self.rarity[k] = self.weight / self.totals[k]
        self.purity[m] = row_purity(
            measure, self.lookups, &self.totals[0], self.n_classes, self.weight
        )
        if self.is_regression:
            perfect = self.squared_error
        else:
            for k in range(self.n_classes):
                alone = term(measure, self.lookups, k, self.totals[k])
                perfect += purity(measure, self.lookups, alone, self.totals[k])
        self.most_fall[m] = max(fall_to(self, measure, perfect), 0.0)
        self.tolerance[m] = TIE * self.most_fall[m]
        if not self.is_regression:
            self.tolerance[m] += ROUNDING
