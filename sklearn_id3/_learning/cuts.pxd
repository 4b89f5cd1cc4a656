from libc.stdint cimport int32_t

from .._tree.layout cimport Column, Cut
from .criteria cimport Measure
from .node cimport Entry, Node, Split

cdef packed struct Run:
    # Neighbouring rows of one class, between which no cut can be the best.
    double amount
    double weight
    int32_t label
    int32_t end  # the position after it, or 0 if no cut may fall there

cdef struct Scan:
    const Entry* rows
    const double* values
    Py_ssize_t first  # a cut may leave from `first` to `last` rows on its left
    Py_ssize_t last


cdef class CutFinder:
    cdef Node node
    cdef list arrays
    cdef Column* columns
    cdef const double[:, ::1] sorted_values
    cdef const double[::1] steps
    cdef Entry[::1] gaps_first
    cdef Run[::1] runs
    cdef double[:, ::1] purities, sides
    cdef int32_t[::1] left_counts

    cdef const double* values(self, int slot) noexcept nogil
    cdef Py_ssize_t count_present(self, int slot) noexcept nogil
    cdef void find(self, int slot, Split* split) noexcept nogil
    cdef void scan(self, Scan scan, Split* split) noexcept nogil
    cdef void scan_counts(self, Scan scan, Split* split) noexcept nogil
    cdef void scan_runs(self, Scan scan, Split* split) noexcept nogil
    cdef Py_ssize_t list_runs(self, Scan scan) noexcept nogil
    cdef void sweep(self, Measure measure, Py_ssize_t n_runs, double* out) noexcept nogil
    cdef void assign(self, int slot, const Split* split, int32_t* out) noexcept nogil
    cdef bint describe(self, int slot, const Split* split, Cut* cut) noexcept nogil
