from libc.stdint cimport int32_t, uint8_t

from .._tree.layout cimport ClassWeight
from .criteria cimport Lookups, Measure, fold, purity, term
from .node cimport Node, Split

cdef packed struct Value:
    double weight
    double size
    int32_t code
    int32_t start  # of its cells; the next value's start ends them
    int32_t branch
    int32_t next_in_branch


cdef class Tally:
    cdef Node node
    cdef const uint8_t[:, ::1] codes
    cdef const int32_t[::1] cell_offsets, banks, code_shifts
    cdef int32_t[::1] counts
    cdef double[:, ::1] planes
    cdef bint counts_sizes
    cdef double[::1] amounts

    # One column at the node: its values by rising code, and their occupied cells.
    cdef Py_ssize_t n_values, n_branches
    cdef Value[::1] values
    cdef ClassWeight[::1] cells

    cdef void count_dense_columns(self) noexcept nogil
    cdef void fill_planes(
        self, Py_ssize_t first, Py_ssize_t n_planes, const double* amounts
    ) noexcept nogil
    cdef void measure_dense(self, int slot, Split* split) noexcept nogil
    cdef void load_dense(self, int slot) noexcept nogil
    cdef void load_sorted(self, int slot, const double* codes) noexcept nogil


cdef inline double value_purity(
    Tally tally, Measure measure, Py_ssize_t v
) noexcept nogil:
    cdef Lookups lookups = tally.node.lookups
    cdef double folded = 0
    cdef Py_ssize_t c
    for c in range(tally.values[v].start, tally.values[v + 1].start):
        folded = fold(
            measure,
            folded,
            0,
            term(measure, lookups, tally.cells[c].label, tally.cells[c].weight),
        )
    return purity(measure, lookups, folded, tally.values[v].weight)


cdef inline void add_value(Tally tally, Py_ssize_t v, double* amounts) noexcept nogil:
    """Add a value's cells to an amount for each class."""
    cdef Py_ssize_t c
    for c in range(tally.values[v].start, tally.values[v + 1].start):
        amounts[tally.cells[c].label] += tally.cells[c].weight


cdef extern from *:
    """
    #if defined(__GNUC__)
    #define ID3_PREFETCH(address) __builtin_prefetch(address)
    #else
    #define ID3_PREFETCH(address) ((void) 0)
    #endif
    """
    void prefetch "ID3_PREFETCH" (const void* address) noexcept nogil
