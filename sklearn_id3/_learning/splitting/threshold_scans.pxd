from libc.stdint cimport int32_t

from ..presort.view cimport DatasetView, Entry
from .criteria cimport Measure
from .node cimport Node
from .rules cimport Rules
from .split cimport Split

cdef struct Scan:
    # The node's rows in the order of one column.
    const Entry* rows
    Py_ssize_t n_rows
    const double* values
    bint has_ties  # if not, no value need be read
    Py_ssize_t first  # a cut may leave from `first` to `last` rows on its left
    Py_ssize_t last
    Py_ssize_t first_gap
    int direction  # 1 if the right side may not be lower than the left; -1, 0
    double to_beat  # a decrease that is no greater may go unreported

cdef struct Left:
    Py_ssize_t n_rows  # 0 if there is no cut
    double weight

cdef packed struct Run:
    # Neighbouring rows of one class, between which no cut can be the best.
    double amount
    double weight
    int32_t label
    int32_t end  # the position after it, or 0 if no cut may be made there


cdef class Scanner:
    cdef DatasetView data
    cdef Rules rules
    cdef Node node
    cdef Run[::1] runs
    cdef double[:, ::1] purities, sides
    cdef int32_t[::1] left_counts, run_ends

    cdef Left best_cut(self, Scan scan, Split* split) noexcept nogil
    cdef Left scan_counts(self, Scan scan, Split* split) noexcept nogil
    cdef double try_run(
        self,
        const Scan* scan,
        Py_ssize_t start,
        Py_ssize_t end,
        double cells,
        double to_beat,
        Left* best,
        Split* split,
    ) noexcept nogil
    cdef Left scan_residuals(self, Scan scan, Split* split) noexcept nogil
    cdef Left scan_runs(self, Scan scan, Split* split) noexcept nogil
    cdef Py_ssize_t list_runs(self, Scan scan) noexcept nogil
    cdef Py_ssize_t end_runs(
        self, Scan scan, Py_ssize_t start, Py_ssize_t stop, int32_t* ends
    ) noexcept nogil
    cdef void add_up(self, const Entry* rows, Py_ssize_t n, Run* run) noexcept nogil
    cdef void forbid_wrong_direction(self, Scan scan, Py_ssize_t n_runs) noexcept nogil
    cdef void sweep(
        self, Measure measure, Py_ssize_t n_runs, double* out
    ) noexcept nogil


cdef inline bint is_tie(Scan scan, Py_ssize_t i) noexcept nogil:
    """Return whether the row at i has the next row's value."""
    return scan.has_ties and (
        scan.values[scan.rows[i].row] == scan.values[scan.rows[i + 1].row]
    )
