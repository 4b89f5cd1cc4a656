from libc.stdint cimport int32_t, uint8_t

from .._tree.columns cimport Columns
from .node cimport Entry, Node, Split
from .scans cimport Scan, Scanner


cdef class CutFinder:
    cdef Node node
    cdef Columns columns
    cdef const uint8_t[::1] has_gaps, has_ties
    cdef uint8_t[::1] byte_of_row
    cdef Scanner scanner
    cdef Entry[::1] rotated

    cdef const double* values(self, int slot) noexcept nogil
    cdef Py_ssize_t count_present(self, int slot) noexcept nogil
    cdef void find(self, int slot, double floor, Split* split) noexcept nogil
    cdef void scan(self, Scan scan, Split* split) noexcept nogil
    cdef void assign(self, int slot, const Split* split, int32_t* out) noexcept nogil
