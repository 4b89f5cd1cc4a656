from libc.stdint cimport int32_t

from .category_table cimport Branches, CategoryTable
from .node cimport Node
from .rules cimport Rules
from .split cimport Split


cdef class Grouper:
    cdef Rules rules
    cdef Node node
    cdef CategoryTable table
    cdef const double[:, ::1] log_shares
    cdef double[::1] logs  # of each number of groups
    cdef int32_t[::1] group_of_branch
    # By group. A group keeps the number of the first of those merged into it.
    cdef double[:, ::1] amounts, losses
    cdef double[::1] weights, purities
    cdef double[::1] least_losses  # no later group loses less by joining it
    cdef int32_t[::1] alive, merged_into, merged_at

    cdef bint may_merge(self, const Branches* branches) noexcept nogil
    cdef double merge_branches(self, Split* split) noexcept nogil
    cdef Py_ssize_t start_groups(self) noexcept nogil
    cdef Py_ssize_t bin_branches(self) noexcept nogil
    cdef void merge_nearest(self, Py_ssize_t n_alive) noexcept nogil
    cdef void measure_losses(
        self, Py_ssize_t group, Py_ssize_t start, Py_ssize_t stop
    ) noexcept nogil
    cdef double group_purity(
        self, const double* amounts, double weight
    ) noexcept nogil
    cdef double bits(self, Py_ssize_t n, Py_ssize_t n_groups) noexcept nogil
