from libc.stdint cimport int32_t, uint8_t

from .branching cimport Brancher
from .cuts cimport CutFinder
from .node cimport Node, Split
from .tally cimport Tally

cdef enum Stop:
    GO_ON
    PURE
    PURE_ENOUGH
    TOO_DEEP
    TOO_SMALL
    NO_SPLIT
    TOO_LITTLE_GAIN


cdef class Search:
    cdef Node node
    cdef CutFinder cuts
    cdef Tally tally
    cdef Brancher brancher
    cdef object checkpoint
    cdef const int32_t[::1] n_codes, slot
    cdef const uint8_t[::1] is_dense
    cdef int32_t[::1] branches, branch_of_code
    cdef Split* splits  # by feature

    cdef int choose(self, Split* best) except -1 nogil
    cdef Stop reason_not_to_search(self) noexcept nogil
    cdef int find_best(self, Split* best) except -1 nogil
    cdef int find_all(self) except -1 nogil
    cdef bint needs_average(self) noexcept nogil
    cdef bint keep_better(self, const Split* split, Split* best) noexcept nogil
    cdef void bar_below_average(self) noexcept nogil
    cdef int find(self, int feature, double floor, Split* split) except -1 nogil
    cdef void load(self, int feature) noexcept nogil
    cdef void score(self, Split* split) noexcept nogil
    cdef bint beats(self, const Split* split, const Split* best) noexcept nogil
    cdef void assign(self, const Split* split) noexcept nogil
