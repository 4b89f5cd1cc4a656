from libc.stdint cimport int32_t

from ..presort.view cimport DatasetView, Entry
from .criteria cimport Measure
from .node cimport Node
from .rules cimport Rules
from .scan cimport Scan
from .split cimport Split
from .threshold_screen cimport Screen, Stretch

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
    cdef Screen screen
    cdef Run[::1] runs
    cdef double[:, ::1] purities, sides
    cdef int32_t[::1] left_counts, run_ends

    cdef Left best_cut(self, Scan scan, Split* split) noexcept nogil
    cdef Left scan_counts(
        self, const Scan* scan, Py_ssize_t n_stretches, Split* split
    ) noexcept nogil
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
    cdef Left scan_residuals(self, const Scan* scan, Split* split) noexcept nogil
    cdef Left scan_runs(
        self, const Scan* scan, Py_ssize_t n_stretches, Split* split
    ) noexcept nogil
    cdef Py_ssize_t list_skipped(
        self, const Scan* scan, const Stretch* stretch, Run* runs
    ) noexcept nogil
    cdef Py_ssize_t list_runs(
        self, const Scan* scan, const Stretch* stretch, Run* runs
    ) noexcept nogil
    cdef Py_ssize_t end_runs(
        self, const Scan* scan, Py_ssize_t start, Py_ssize_t stop, int32_t* ends
    ) noexcept nogil
    cdef void add_up(self, const Entry* rows, Py_ssize_t n, Run* run) noexcept nogil
    cdef void forbid_wrong_direction(
        self, const Scan* scan, Py_ssize_t n_runs
    ) noexcept nogil
    cdef void sweep(
        self, Measure measure, Py_ssize_t n_runs, double* out
    ) noexcept nogil
