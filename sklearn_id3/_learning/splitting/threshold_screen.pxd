from libc.stdint cimport int32_t

from ..presort.view cimport DatasetView
from .node cimport Node
from .scan cimport Scan

cdef enum:
    MOST_CLASSES = 8  # with more, a bound costs much and rules out little
    # In fewer rows, trying every cut is quicker. With weights a cut takes logarithms.
    FEWEST_ROWS = 128
    FEWEST_WEIGHTED_ROWS = 48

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


cdef class Screen:
    cdef DatasetView data
    cdef Node node
    cdef bint is_on
    cdef Block[::1] blocks
    cdef Stretch[::1] stretches

    cdef Py_ssize_t find_stretches(self, Scan* scan) noexcept nogil
    cdef double bound_blocks(self, const Scan* scan) noexcept nogil


cdef inline bint is_worth_screening(Screen screen, const Scan* scan) noexcept nogil:
    return (
        scan.n_rows >= (
            FEWEST_WEIGHTED_ROWS if screen.data.is_weighted else FEWEST_ROWS
        )
        and screen.node.n_classes <= MOST_CLASSES
        and screen.is_on
        and not scan.direction
    )
