"""A shortcut: rule out most thresholds a block of rows at a time.

The information gain is convex in the class amounts left of a cut. So no cut within a
block gains more than if each class's rows in it had all gone left, or all stayed. The
block's totals thus bound it, and those are far cheaper than trying its cuts.

Gains here are multiplied by the node's weight.
"""

cimport cython
from libc.math cimport INFINITY, fabs, log, sqrt
from libc.string cimport memset

from .criteria cimport ENTROPY, Lookups, xlogx
from .rules cimport Rules
from .scan cimport are_equal, is_tie, label_at

import numpy as np

cdef enum:
    STEP = 8  # blocks are multiples of this, which suits vector instructions
    LANES = 4  # separate sums, so that an addition need not wait for the last

cdef double STEPS_PER_ROOT = 0.3
# In bits a row: far more than a bound's rounding, or the tolerance of ties.
cdef double MARGIN = 1e-8

AMOUNTS = "f8", <int> MOST_CLASSES
BLOCK = np.dtype(
    [("amounts", *AMOUNTS), ("bound", "f8"), ("end", "i4"), ("is_one_value", "i4")]
)
STRETCH = np.dtype([("skipped", *AMOUNTS), ("start", "i4"), ("end", "i4")])


@cython.final
cdef class Screen:
    def __init__(self, DatasetView data, Rules rules, Node node):
        self.data, self.node = data, node
        self.is_on = rules.shortcuts and rules.measure == ENTROPY
        # Of two blocks in a row, one may be cut short; this is over twice enough.
        root = sqrt(data.spare_order.shape[0])
        self.blocks = np.empty(int(16 * root / (STEP * STEPS_PER_ROOT)) + 16, BLOCK)
        self.stretches = np.empty(self.blocks.shape[0] + 1, STRETCH)

    cdef Py_ssize_t find_stretches(self, Scan* scan) noexcept nogil:
        """List the stretches where the best cut can lie, and raise `scan.to_beat`.

        Returns how many there are. The last ends with the rows, and may be empty.
        """
        cdef double reached = self.bound_blocks(scan) / self.node.weight
        scan.to_beat = max(scan.to_beat, reached - MARGIN)
        cdef double too_low = (scan.to_beat - MARGIN) * self.node.weight
        cdef const Block* block = &self.blocks[0]
        cdef Stretch* stretch = &self.stretches[0]  # the next to be opened
        cdef Py_ssize_t k, start = 0, last_end = -1
        cdef bint is_hopeful
        memset(stretch, 0, sizeof(Stretch))
        while start < scan.n_rows:
            is_hopeful = not block.bound < too_low  # NaN, from overflow, is hopeful
            is_hopeful &= scan.first <= block.end and start < scan.last
            if block.is_one_value or not is_hopeful:
                for k in range(self.node.n_classes):
                    stretch.skipped[k] += block.amounts[k]
                start = block.end
            if is_hopeful:
                if start != last_end:
                    stretch.start = start
                    stretch += 1
                    memset(stretch, 0, sizeof(Stretch))
                (stretch - 1).end = last_end = block.end
            start = block.end
            block += 1
        stretch.start = stretch.end = scan.n_rows
        return stretch - &self.stretches[0] + 1

    cdef double bound_blocks(self, const Scan* scan) noexcept nogil:
        """Fill `blocks`; return the best gain of an allowed cut between two."""
        if self.data.is_weighted:
            return bound_blocks_of(self, scan, self.node.n_classes, True)
        if self.node.n_classes == 2:  # constants unroll the commonest loops
            return bound_blocks_of(self, scan, 2, False)
        if self.node.n_classes == 3:
            return bound_blocks_of(self, scan, 3, False)
        return bound_blocks_of(self, scan, self.node.n_classes, False)


cdef inline Py_ssize_t total_blocks(
    Screen screen, const Scan* scan, Py_ssize_t n_classes, bint is_weighted
) noexcept nogil:
    """Cut the rows into blocks and total each; return how many there are."""
    cdef Block* block = &screen.blocks[0]
    cdef Py_ssize_t n_blocks = 0, start = 0
    while start < scan.n_rows:
        end_block(scan, start, block + n_blocks)
        if is_weighted:
            weigh(screen, scan, start, block + n_blocks)
        else:
            count(screen, scan, start, block + n_blocks, n_classes)
        start = block[n_blocks].end
        n_blocks += 1
    return n_blocks


cdef inline double bound_blocks_of(
    Screen screen, const Scan* scan, Py_ssize_t n_classes, bint is_weighted
) noexcept nogil:
    cdef Py_ssize_t j, k, n_blocks = total_blocks(screen, scan, n_classes, is_weighted)
    cdef Block* block = &screen.blocks[0]
    cdef Lookups lookups = screen.node.lookups
    cdef const double* totals = &screen.node.totals[0]
    cdef double lefts[<int> MOST_CLASSES]
    cdef double terms[<int> MOST_CLASSES]
    cdef double total = screen.node.weight, left = 0, gain = 0, best = -INFINITY
    cdef double sides = xlogx(lookups, total)
    cdef double weight, amount, slope, bend, rise, bound, new
    for k in range(n_classes):
        lefts[k], terms[k] = 0, xlogx(lookups, totals[k])
    for j in range(n_blocks):
        weight = 0
        for k in range(n_classes):
            weight += block[j].amounts[k]
        # The gain is a term for each class, less one for the sides' weights. That one
        # sags below its chord by at most `bend` * moved * (weight - moved).
        bend = (1 / left + 1 / fabs(total - left - weight)) * (0.5 / log(2))
        left += weight
        new = both_sides(lookups, left, total, is_weighted)
        slope = (new - sides) / weight
        bound = gain
        gain -= new - sides
        sides = new
        for k in range(n_classes):
            amount = block[j].amounts[k]
            lefts[k] += amount
            new = both_sides(lookups, lefts[k], totals[k], is_weighted)
            rise, terms[k] = new - terms[k], new
            gain += rise
            rise += amount * (bend * (weight - amount) - slope)
            bound += (rise + fabs(rise)) / 2  # if it is positive, without a branch
        block[j].bound = gain if block[j].is_one_value else bound
        if scan.first <= block[j].end <= scan.last:
            best = max(best, gain)
    return best


cdef inline double both_sides(
    Lookups lookups, double left, double total, bint is_weighted
) noexcept nogil:
    if is_weighted:
        return xlogx(lookups, left) + xlogx(lookups, max(total - left, 0.0))
    return lookups.xlogx[<Py_ssize_t> left] + lookups.xlogx[<Py_ssize_t> (total - left)]


cdef inline void count(
    Screen screen,
    const Scan* scan,
    Py_ssize_t start,
    Block* block,
    Py_ssize_t n_classes,
) noexcept nogil:
    """Count the classes two at a pass, which compilers vectorise."""
    cdef const int32_t* labels = &screen.node.label_of[0]
    cdef int32_t label, a, b, n_a, n_b, others = block.end - start
    cdef Py_ssize_t i, k
    for k in range(1, n_classes, 2):
        a, b, n_a, n_b = labels[k], labels[min(k + 1, n_classes - 1)], 0, 0
        for i in range(start, block.end):
            label = label_at(scan, i)
            n_a += label == a
            n_b += label == b
        block.amounts[k] = n_a
        others -= n_a
        if k + 1 < n_classes:
            block.amounts[k + 1] = n_b
            others -= n_b
    block.amounts[0] = others


cdef inline void weigh(
    Screen screen, const Scan* scan, Py_ssize_t start, Block* block
) noexcept nogil:
    cdef double sums[<int> MOST_CLASSES][<int> LANES]
    cdef const double* weights = &screen.data.weights[0]
    cdef const int32_t* number_of = &screen.node.number_of[0]
    cdef Py_ssize_t i, k
    for k in range(screen.node.n_classes):
        memset(sums[k], 0, sizeof(sums[k]))
    for i in range(start, block.end):
        sums[number_of[label_at(scan, i)]][i & (LANES - 1)] += weights[scan.rows[i].row]
    for k in range(screen.node.n_classes):
        block.amounts[k] = (sums[k][0] + sums[k][1]) + (sums[k][2] + sums[k][3])


cdef inline void end_block(
    const Scan* scan, Py_ssize_t start, Block* block
) noexcept nogil:
    """End a block between two values.

    Chance moves the amounts by the root of the smaller side's rows, so a block can be
    about that long and still have a close bound.
    """
    cdef Py_ssize_t n = scan.n_rows
    cdef double root = sqrt(min(start, n - start))
    cdef Py_ssize_t steps = 1 + <Py_ssize_t> (STEPS_PER_ROOT * root)
    cdef Py_ssize_t middle, beyond = n, end = min(start + STEP * steps, n)
    block.is_one_value = are_equal(scan, start, min(end, n - 1))
    if block.is_one_value:
        while end < beyond:
            middle = (end + beyond) // 2
            if are_equal(scan, start, middle):
                end = middle + 1
            else:
                beyond = middle
    elif end < n:
        while is_tie(scan, end):
            end -= 1
    block.end = end
