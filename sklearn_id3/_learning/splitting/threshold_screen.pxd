from libc.stdint cimport int32_t

from ..presort.view cimport DatasetView
from .block_totals cimport MOST_CLASSES, Tallies
from .node cimport Node
from .scan cimport Scan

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
    cdef Tallies tallies

    cdef Py_ssize_t find_stretches(self, Scan* scan) noexcept nogil
    cdef Range bound_blocks(self, const Scan* scan) noexcept nogil


cdef inline bint is_worth_screening(Screen screen, const Scan* scan) noexcept nogil:
    return (
        scan.n_rows >= screen.fewest_rows
        and screen.node.n_classes <= MOST_CLASSES
        and not scan.direction
    )
