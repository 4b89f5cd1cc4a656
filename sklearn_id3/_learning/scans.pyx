"""Move sorted rows from right to left, and find the best place to cut.

`scan_runs` serves every measure and any weights. The two commonest unweighted cases
have faster scans of their own.

Every class measure is convex along a run of rows of one class, so the run's best cut
is the first or the last that is allowed in it.
"""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memset

from .criteria cimport ENTROPY, MAJORITY, SQUARES, Lookups, fold, purity, term
from .node cimport amount_of, compare_within_feature, fall_to, weight_of

import numpy as np

cdef extern from *:
    bint unlikely(bint condition) noexcept nogil  # a hint that Cython defines

RUN = np.dtype([("amount", "f8"), ("weight", "f8"), ("label", "i4"), ("end", "i4")])


@cython.final
cdef class Scanner:
    def __init__(self, Node node, dataset):
        self.node = node
        n_rows = dataset.n_rows if dataset.values else 0
        self.run_ends = np.empty(n_rows, np.int32)
        self.runs = np.empty(n_rows, RUN)
        self.purities = np.empty((2, n_rows))
        self.sides = np.empty((2, dataset.n_classes))
        self.left_counts = np.empty(dataset.n_classes, np.int32)

    cdef Left best_cut(self, Scan scan, Split* split) noexcept nogil:
        """Return what the best cut leaves on its left, and set its fall and gain."""
        if not self.node.is_weighted and self.node.is_regression:
            return self.scan_residuals(scan, split)
        if not self.node.is_weighted and self.node.rules.measure == ENTROPY:
            return self.scan_counts(scan, split)
        return self.scan_runs(scan, split)

    cdef Left scan_counts(self, Scan scan, Split* split) noexcept nogil:
        """Move a run of one class at a time, updating the gain by six lookups."""
        cdef int32_t* ends = &self.run_ends[0]
        cdef Py_ssize_t i, j, n_runs = end_classes(scan.rows, 0, scan.last, ends)
        cdef Py_ssize_t n = self.node.n_rows
        cdef const double* xlogx = self.node.lookups.xlogx
        cdef int32_t* left = &self.left_counts[0]
        cdef const int32_t* counts = &self.node.counts[0]
        cdef const Entry* rows = scan.rows
        cdef double before = 0, after, cells = 0, to_beat = scan.floor * n
        cdef Py_ssize_t label, n_left, n_right, end, start = 0
        cdef Left best = Left(0, 0)
        for i in range(self.node.n_classes):
            left[self.node.label_of[i]] = 0
        for j in range(n_runs):
            end, label = ends[j], rows[start].label
            n_left = left[label]
            n_right = counts[label] - n_left
            left[label] = n_left + end - start
            cells += moved(xlogx, n_left, n_right, end - start)
            after = cells - moved(xlogx, 0, n, end)
            # Few runs come near the best, so only those pay to look at the values.
            if unlikely(max(before, after) > to_beat):
                to_beat = self.try_run(&scan, start, end, cells, to_beat, &best, split)
            start, before = end, after
        return best

    cdef double try_run(
        self,
        const Scan* scan,
        Py_ssize_t start,
        Py_ssize_t end,
        double cells,
        double to_beat,
        Left* best,
        Split* split,
    ) noexcept nogil:
        """Try the outer cuts of the run just moved; return the new gain to beat."""
        cdef const double* xlogx = self.node.lookups.xlogx
        cdef Py_ssize_t last, cut, label = scan.rows[start].label, n = self.node.n_rows
        cdef Py_ssize_t n_left = self.left_counts[label]
        cdef Py_ssize_t n_right = self.node.counts[label] - n_left
        cdef double gain
        for last in range(2):
            cut = outer_cut(scan[0], start, end, last)
            if cut == 0:
                break
            gain = cells + moved(xlogx, n_left, n_right, cut - end)
            gain -= moved(xlogx, 0, n, cut)
            if gain > to_beat:
                best[0] = Left(cut, cut)
                split.fall = split.gain = gain / n
                to_beat = gain + self.node.tolerance[<int> ENTROPY] * n
        return to_beat

    cdef Left scan_residuals(self, Scan scan, Split* split) noexcept nogil:
        """The fall is the left residuals' sum, squared, over both sides' sizes."""
        cdef const double* residuals = &self.node.amounts[0]
        cdef Py_ssize_t i, cut = 0, n = self.node.n_rows
        cdef double off_centre = self.node.totals[0] / n  # the mean was rounded
        cdef double sizes, total = 0, to_beat = scan.floor
        for i in range(scan.last):
            total += residuals[scan.rows[i].row] - off_centre
            sizes = (i + 1) * (n - 1 - i)
            if total * total > to_beat * sizes and may_cut_after(scan, i):
                cut = i + 1
                split.fall = split.gain = total * total / sizes
                to_beat = split.fall + self.node.tolerance[<int> SQUARES]
        return Left(cut, cut)

    cdef Left scan_runs(self, Scan scan, Split* split) noexcept nogil:
        cdef Measure measure = self.node.rules.measure
        cdef Py_ssize_t j, n_runs = self.list_runs(scan)
        cdef double* by_measure = &self.purities[0, 0]
        cdef double* by_information = by_measure
        self.sweep(measure, n_runs, by_measure)

        # Only cuts near the highest purity can win, or tie with one that does.
        cdef double bar = -INFINITY
        for j in range(n_runs):
            if self.runs[j].end:
                bar = max(bar, by_measure[j])
        cdef double tolerance = self.node.tolerance[<int> measure]
        cdef Left best = Left(0, 0)
        if fall_to(self.node, measure, bar) + tolerance < scan.floor:
            return best
        bar -= tolerance * self.node.weight
        if self.node.rules.needs_gain:
            by_information = &self.purities[1, 0]
            self.sweep(self.node.rules.information, n_runs, by_information)

        cdef Measure information = self.node.rules.information
        cdef double fall, gain, left_weight = 0
        for j in range(n_runs):
            left_weight += self.runs[j].weight
            if self.runs[j].end and by_measure[j] >= bar:
                fall = fall_to(self.node, measure, by_measure[j])
                gain = fall_to(self.node, information, by_information[j])
                if compare_within_feature(self.node, fall, gain, split) > 0:
                    split.fall, split.gain = fall, gain
                    best = Left(self.runs[j].end, left_weight)
        return best

    cdef Py_ssize_t list_runs(self, Scan scan) noexcept nogil:
        """Sum the rows into runs, and return how many there are."""
        cdef int32_t* ends = &self.run_ends[0]
        cdef Py_ssize_t j, end, start = 0, n = self.node.n_rows
        cdef Py_ssize_t n_runs = end_runs(self.node, scan, 0, scan.first, ends)
        n_runs += end_runs(self.node, scan, scan.first, scan.last, ends + n_runs)
        n_runs += end_runs(self.node, scan, scan.last, n, ends + n_runs)
        cdef Run* run
        for j in range(n_runs):
            run, end = &self.runs[j], ends[j]
            run.label = self.node.number_of[scan.rows[start].label]
            run.end = end if end <= scan.last and may_cut_after(scan, end - 1) else 0
            run.amount = run.weight = end - start
            if self.node.is_weighted:
                add_up(self.node, scan.rows + start, end - start, run)
            start = end
        return n_runs

    cdef void sweep(
        self, Measure measure, Py_ssize_t n_runs, double* out
    ) noexcept nogil:
        """Give the compiler a constant measure, so that its loop tests for none."""
        if measure == ENTROPY:
            sweep_by(self, ENTROPY, n_runs, out)
        elif measure == MAJORITY:
            sweep_by(self, MAJORITY, n_runs, out)
        else:
            sweep_by(self, measure, n_runs, out)


cdef inline void sweep_by(
    Scanner scanner, Measure measure, Py_ssize_t n_runs, double* out
) noexcept nogil:
    """Write the purity of both sides after each run but the last.

    Each side is built by adding alone: subtracting from the node's totals would lose
    light rows in the rounding of heavy ones.
    """
    cdef double* amounts = &scanner.sides[0, 0]
    cdef double* terms = &scanner.sides[1, 0]
    cdef Lookups lookups = scanner.node.lookups
    cdef const Run* runs = &scanner.runs[0]
    cdef Py_ssize_t _, j, label, from_right
    cdef double folded, weight, new_term
    memset(out, 0, n_runs * sizeof(double))
    for from_right in range(2):
        memset(amounts, 0, scanner.node.n_classes * sizeof(double))
        memset(terms, 0, scanner.node.n_classes * sizeof(double))
        folded = weight = 0
        j = n_runs - 1 if from_right else 0
        for _ in range(n_runs - 1):
            label = runs[j].label
            amounts[label] += runs[j].amount
            weight += runs[j].weight
            new_term = term(measure, lookups, label, amounts[label])
            folded = fold(measure, folded, terms[label], new_term)
            terms[label] = new_term
            out[j - from_right] += purity(measure, lookups, folded, weight)
            j += 1 - 2 * from_right


cdef inline Py_ssize_t end_runs(
    Node node, Scan scan, Py_ssize_t start, Py_ssize_t stop, int32_t* ends
) noexcept nogil:
    """List the ends of the runs in a range, and return how many there are.

    A run lies within one value, or has a value to each row.
    """
    if start == stop:
        return 0
    if not scan.has_ties and not node.is_regression:
        return end_classes(scan.rows, start, stop, ends)
    cdef Py_ssize_t i, n_runs = 0
    cdef bint before = start > 0 and is_tie(scan, start - 1)
    cdef bint after, here = start + 1 < node.n_rows and is_tie(scan, start)
    for i in range(start + 1, stop):
        after = i + 1 < node.n_rows and is_tie(scan, i)
        ends[n_runs] = i
        n_runs += (scan.rows[i].label != scan.rows[i - 1].label) | (
            (not here) & (before | after | node.is_regression)
        )
        before, here = here, after
    ends[n_runs] = stop
    return n_runs + 1


cdef inline Py_ssize_t end_classes(
    const Entry* rows, Py_ssize_t start, Py_ssize_t stop, int32_t* ends
) noexcept nogil:
    """As `end_runs`, by class alone."""
    cdef Py_ssize_t i, n_runs = 0
    for i in range(start + 1, stop):  # branch-free: noisy labels cannot be predicted
        ends[n_runs] = i
        n_runs += rows[i].label != rows[i - 1].label
    ends[n_runs] = stop
    return n_runs + 1


cdef inline bint may_cut_after(Scan scan, Py_ssize_t i) noexcept nogil:
    return i + 1 >= scan.first and not is_tie(scan, i)


cdef inline double moved(
    const double* xlogx, Py_ssize_t n_left, Py_ssize_t n_right, Py_ssize_t n_moved
) noexcept nogil:
    """Return the change in xlogx(left) + xlogx(right) when some rows go left."""
    return (xlogx[n_left + n_moved] - xlogx[n_left]) + (
        xlogx[n_right - n_moved] - xlogx[n_right]
    )


cdef inline Py_ssize_t outer_cut(
    Scan scan, Py_ssize_t start, Py_ssize_t end, bint last
) noexcept nogil:
    """Return the first or last cut allowed from start to end; 0 if there is none."""
    cdef Py_ssize_t i, cut
    start = max(start, scan.first)
    for i in range(end - start + 1):
        cut = end - i if last else start + i
        if not is_tie(scan, cut - 1):
            return cut
    return 0


cdef inline void add_up(
    Node node, const Entry* rows, Py_ssize_t n, Run* run
) noexcept nogil:
    cdef double amount = 0, weight = 0
    cdef Py_ssize_t i
    for i in range(n):
        amount += amount_of(node, rows[i].row)
        weight += weight_of(node, rows[i].row)
    run.amount, run.weight = amount, weight
