from libc.stdint cimport int32_t

from .criteria cimport Measure
from .grouping cimport Grouper
from .node cimport Node, Split
from .tally cimport Tally


cdef class Brancher:
    cdef Node node
    cdef Tally tally
    cdef Grouper grouper
    cdef double[:, ::1] rows
    cdef int32_t[::1] first_in_branch

    cdef void find(self, Split* split) noexcept nogil
    cdef void choose_branches(self, Split* split) noexcept nogil
    cdef void branch_per_value(self) noexcept nogil
    cdef Py_ssize_t nearest_to_pool(self, double pool_weight) noexcept nogil
    cdef void single_out(self, Split* split) noexcept nogil
    cdef double lone_fall(self, Measure measure, Py_ssize_t v) noexcept nogil
    cdef void link_branches(self) noexcept nogil
    cdef double fall(self, Measure measure) noexcept nogil
    cdef double split_info(self) noexcept nogil
