# The amount of each class in a block of sorted rows, for the screen.

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memset

from ..._tree.hints cimport AHEAD, prefetch, unlikely
from ..presort.view cimport DatasetView, Entry
from .node cimport Node
from .scan cimport Scan, label_at

cdef enum:
    MOST_CLASSES = 8  # with more, a bound costs much and rules out little
    GROUP = 8  # rows that are counted in one turn of a loop
    FULL_BYTE = 248  # rows that can be counted in a byte
    LANES = 4  # separate sums, so that an addition need not wait for the last

cdef struct Tallies:
    # All the classes are counted in one sum, which has a byte for each.
    uint64_t of_tag[256]  # by a tag's last byte: 1 in the byte of its class
    uint64_t labels  # of those classes, a byte each


cdef inline void set_tallies(
    Tallies* tallies, DatasetView data, Node node
) noexcept nogil:
    cdef uint64_t labels = 1  # never 0, as in new `Tallies`
    cdef Py_ssize_t k, byte
    for k in range(node.n_classes):
        labels += <uint64_t> node.label_of[k] << 8 * k
    if labels == tallies.labels:
        return
    tallies.labels = labels
    for k in range(node.n_classes):
        byte = node.label_of[k]
        while byte < 256:  # whatever bits of the rank lie above the label
            tallies.of_tag[byte] = <uint64_t> 1 << 8 * k
            byte += data.label_mask + 1


cdef inline void count(
    const Tallies* tallies,
    const Entry* rows,
    size_t n,
    Py_ssize_t n_classes,
    Py_ssize_t* counts,
) noexcept nogil:
    cdef size_t n_first = n if n <= FULL_BYTE else n % FULL_BYTE
    cdef uint64_t total = tally(tallies, rows, n_first)
    cdef Py_ssize_t k
    for k in range(n_classes):
        counts[k] = <uint8_t> (total >> 8 * k)
    while unlikely(n > n_first):
        n -= FULL_BYTE
        total = tally(tallies, rows + n, FULL_BYTE)
        for k in range(n_classes):
            counts[k] += <uint8_t> (total >> 8 * k)


cdef inline uint64_t tally(
    const Tallies* tallies, const Entry* rows, size_t n
) noexcept nogil:
    cdef uint64_t total = 0
    cdef Py_ssize_t _, i, n_groups = n // GROUP, n_more = n % GROUP
    for _ in range(n_groups):
        prefetch(rows + <int> AHEAD)
        for i in range(GROUP):
            total += tallies.of_tag[<uint8_t> rows[i].tag]
        rows += GROUP
    for i in range(n_more):
        total += tallies.of_tag[<uint8_t> rows[i].tag]
    return total


cdef inline void weigh(
    DatasetView data,
    Node node,
    const Scan* scan,
    Py_ssize_t start,
    Py_ssize_t end,
    double* amounts,
) noexcept nogil:
    cdef double sums[<int> MOST_CLASSES][<int> LANES]
    cdef const double* weights = &data.weights[0]
    cdef const int32_t* number_of = &node.number_of[0]
    cdef Py_ssize_t i, k
    for k in range(node.n_classes):
        memset(sums[k], 0, sizeof(sums[k]))
    while start + LANES <= end:
        prefetch(scan.rows + start + <int> AHEAD)
        for i in range(LANES):
            k = number_of[label_at(scan, start + i)]
            sums[k][i] += weights[scan.rows[start + i].row]
        start += LANES
    for i in range(start, end):
        sums[number_of[label_at(scan, i)]][0] += weights[scan.rows[i].row]
    for k in range(node.n_classes):
        amounts[k] = (sums[k][0] + sums[k][1]) + (sums[k][2] + sums[k][3])
