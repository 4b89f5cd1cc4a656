from libc.stdint cimport int32_t, uint64_t

from ..presort.view cimport DatasetView
from .node cimport Node
from .scan cimport Scan

cdef enum:
    MOST_CLASSES = 8  # with more, a bound costs much and rules out little

cdef packed struct Block:
    double amounts[<int> MOST_CLASSES]  # of its rows, by class
    double bound  # no cut in it, or at its end, gains more
    int32_t end
    int32_t is_one_value

cdef packed struct Stretch:
    # The cuts from `start` to `end`, both included, must be tried.
    double skipped[<int> MOST_CLASSES]  # the amounts of the rows since the last one
    int32_t start
    int32_t end

cdef struct Range:
    double reached  # by an allowed cut between two blocks
    double bound  # of any cut


cdef class Screen:
    cdef DatasetView data
    cdef Node node
    cdef Py_ssize_t fewest_rows
    cdef int32_t[::1] lengths  # of a block, by its distance from the nearer end
    cdef Block[::1] blocks
    cdef Stretch[::1] stretches
    # By a tag's last byte: 1 in the byte of its class. `tallied` holds their labels.
    cdef uint64_t tallies[256]
    cdef uint64_t tallied

    cdef Py_ssize_t find_stretches(self, Scan* scan) noexcept nogil
    cdef Range bound_blocks(self, const Scan* scan) noexcept nogil
    cdef void set_tallies(self) noexcept nogil


cdef inline bint is_worth_screening(Screen screen, const Scan* scan) noexcept nogil:
    return (
        scan.n_rows >= screen.fewest_rows
        and screen.node.n_classes <= MOST_CLASSES
        and not scan.direction
    )
