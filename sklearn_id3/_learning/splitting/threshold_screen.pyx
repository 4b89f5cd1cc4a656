"""A shortcut: rule out most thresholds a block of rows at a time.

The information gain is convex in the class amounts left of a cut. So no cut within a
block gains more than if each class's rows in it had all gone left, or all stayed. The
block's totals thus bound it, and those are far cheaper than trying its cuts.

Gains here are multiplied by the node's weight.
"""

cimport cython
from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from .block_totals cimport GROUP, count, set_tallies, weigh
from .criteria cimport ENTROPY, Lookups, xlogx
from .rules cimport Rules
from .scan cimport are_equal, is_tie

import numpy as np

ctypedef fused Amount:
    Py_ssize_t
    double

cdef enum:
    CHORD_BITS = 10  # of a float's fraction, which pick one of the `CHORDS`

# In fewer rows, trying every cut is quicker. With weights a cut takes logarithms.
FEWEST_ROWS, FEWEST_WEIGHTED_ROWS = 64, 32
# Chance moves the amounts by the root of the smaller side's rows, so a block can be
# about that long and still have a close bound.
cdef double GROUPS_PER_ROOT = 0.3
# In bits a row: far more than a bound's rounding, or the tolerance of ties.
cdef double MARGIN = 1e-8
cdef double WEIGHTED_MARGIN = 1e-5  # as `rough_xlogx` is used

AMOUNTS = "f8", <int> MOST_CLASSES
BLOCK = np.dtype(
    [("amounts", *AMOUNTS), ("bound", "f8"), ("end", "i4"), ("is_one_value", "i4")]
)
STRETCH = np.dtype([("skipped", *AMOUNTS), ("start", "i4"), ("end", "i4")])

# Straight pieces of log2 from 1 to 2, by a float's fraction, less its exponent's bias.
cdef double CHORDS[1 << CHORD_BITS][2]
logs = np.log2(np.linspace(1, 2, (1 << CHORD_BITS) + 1))
for piece, (low, rise) in enumerate(zip(logs.tolist(), np.diff(logs).tolist())):
    CHORDS[piece][0] = low - piece * rise - 1023
    CHORDS[piece][1] = rise / 2.0 ** (52 - CHORD_BITS)


@cython.final
cdef class Screen:
    def __init__(self, DatasetView data, Rules rules, Node node):
        cdef Py_ssize_t i
        self.data, self.node = data, node
        n_rows = data.spare_order.shape[0] if data.n_sorted else 0
        self.fewest_rows = FEWEST_WEIGHTED_ROWS if data.is_weighted else FEWEST_ROWS
        has_byte_labels = data.n_classes <= 256
        if not (rules.shortcuts and rules.measure == ENTROPY and has_byte_labels):
            self.fewest_rows = n_rows + 1
        self.lengths = np.empty(n_rows // (2 * GROUP) + 1, np.int32)
        for i in range(self.lengths.shape[0]):
            self.lengths[i] = GROUP * <int> (1 + GROUPS_PER_ROOT * sqrt(i * GROUP))
        # Of two blocks in a row, one may be cut short; this is over twice enough.
        n_blocks = int(16 * sqrt(n_rows) / (GROUP * GROUPS_PER_ROOT)) + 16
        self.blocks = np.empty(n_blocks, BLOCK)
        self.stretches = np.empty(n_blocks + 1, STRETCH)

    cdef Py_ssize_t find_stretches(self, Scan* scan) noexcept nogil:
        """List the stretches where the best cut can lie, and raise `scan.to_beat`.

        Returns how many there are. The last ends with the rows, and may be empty.
        """
        cdef Range gains = self.bound_blocks(scan)
        cdef double margin = WEIGHTED_MARGIN if self.data.is_weighted else MARGIN
        scan.to_beat = max(scan.to_beat, gains.reached / self.node.weight - margin)
        cdef double too_low = (scan.to_beat - margin) * self.node.weight
        if gains.bound < too_low:
            return 0
        cdef const Block* block = &self.blocks[0]
        cdef Stretch* stretch = &self.stretches[0]  # the next to be opened
        cdef Py_ssize_t k, start = 0, last_end = -1
        cdef bint is_hopeful
        memset(stretch, 0, sizeof(Stretch))
        while start < scan.n_rows:
            is_hopeful = block.bound >= too_low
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

    cdef Range bound_blocks(self, const Scan* scan) noexcept nogil:
        """Fill `blocks`, and say between what gains the best cut's lies."""
        cdef Py_ssize_t n_classes = self.node.n_classes
        if self.data.is_weighted:
            return bound_blocks_of(self, scan, n_classes, self.node.weight)
        set_tallies(&self.tallies, self.data, self.node)
        if n_classes == 2:  # constants unroll the commonest loops
            return bound_blocks_of(self, scan, 2, scan.n_rows)
        if n_classes == 3:
            return bound_blocks_of(self, scan, 3, scan.n_rows)
        return bound_blocks_of(self, scan, n_classes, scan.n_rows)


cdef inline Range bound_blocks_of(
    Screen screen, const Scan* scan, Py_ssize_t n_classes, Amount total
) noexcept nogil:
    """The gain is a term for each class, less one for the sides' weights."""
    cdef Block* block = &screen.blocks[0]
    cdef Lookups lookups = screen.node.lookups
    cdef Amount totals[<int> MOST_CLASSES]
    cdef Amount lefts[<int> MOST_CLASSES]
    cdef Amount amounts[<int> MOST_CLASSES]
    cdef double terms[<int> MOST_CLASSES]
    cdef Amount weight, left = 0
    cdef double rise, rises, new, gain = 0, sides = both_sides(lookups, left, total)
    cdef Range gains = Range(-INFINITY, -INFINITY)
    cdef Py_ssize_t k, end, start = 0
    for k in range(n_classes):
        lefts[k], totals[k] = 0, <Amount> screen.node.totals[k]
        terms[k] = both_sides(lookups, lefts[k], totals[k])
    while start < scan.n_rows:
        end = end_block(screen, scan, start, block)
        if Amount is double:
            weigh(screen.data, screen.node, scan, start, end, amounts)
        else:
            count(&screen.tallies, scan.rows + start, end - start, n_classes, amounts)
        block.bound, rises, weight = gain, 0, 0
        for k in range(n_classes):
            block.amounts[k] = amounts[k]
            weight += amounts[k]
            lefts[k] += amounts[k]
            new = both_sides(lookups, lefts[k], totals[k])
            rise, terms[k] = new - terms[k], new
            gain += rise
            # Classes that move together raise the gain no more than each alone.
            rise -= both_sides(lookups, left + amounts[k], total) - sides
            rises += rise + fabs(rise)  # twice, if it is positive: it takes no branch
        left += weight
        new = both_sides(lookups, left, total)
        gain -= new - sides
        block.bound = gain if block.is_one_value else block.bound + rises / 2
        gains.bound = max(gains.bound, block.bound)
        if scan.first <= end <= scan.last:
            gains.reached = max(gains.reached, gain)
        start, sides = end, new
        block += 1
    return gains


cdef inline double both_sides(
    Lookups lookups, Amount left, Amount total
) noexcept nogil:
    """Return xlogx of the amount on the left, plus that of the rest."""
    if Amount is double:
        if total >= lookups.n_xlogx:
            return rough_xlogx(left) + rough_xlogx(fabs(total - left))
        return xlogx(lookups, left) + xlogx(lookups, fabs(total - left))
    else:
        return lookups.xlogx[left] + lookups.xlogx[total - left]


cpdef inline double rough_xlogx(double x) noexcept nogil:
    """Return x * log2(x) to within 2e-7 * x, in a third of the library's time."""
    cdef uint64_t bits = 0
    memcpy(&bits, &x, 8)
    cdef int64_t exponent = bits >> 52, fraction = bits % (<uint64_t> 1 << 52)
    cdef const double* chord = CHORDS[fraction >> (52 - CHORD_BITS)]
    return x * (exponent + chord[0] + chord[1] * fraction)


cdef inline Py_ssize_t end_block(
    Screen screen, const Scan* scan, Py_ssize_t start, Block* block
) noexcept nogil:
    """End a block between two values, and return its end."""
    cdef Py_ssize_t n = scan.n_rows
    cdef Py_ssize_t length = screen.lengths[<size_t> min(start, n - start) // GROUP]
    cdef Py_ssize_t middle, beyond = n, end = min(start + length, n)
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
    return end
