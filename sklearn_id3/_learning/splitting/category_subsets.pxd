from libc.stdint cimport int32_t

from .category_table cimport CategoryTable
from .node cimport Node
from .split cimport Split

cdef packed struct Ranked:
    double rate
    int32_t value


cdef class SubsetFinder:
    cdef Node node
    cdef CategoryTable table
    cdef Ranked[::1] ranking
    cdef double[::1] side, rest

    cdef Py_ssize_t halve(self, Split* split) noexcept nogil
    cdef Py_ssize_t next_heaviest(self, Py_ssize_t after) noexcept nogil
    cdef void rank_values(self, Py_ssize_t by_class) noexcept nogil
    cdef Py_ssize_t best_cut(self, Split* split) noexcept nogil
