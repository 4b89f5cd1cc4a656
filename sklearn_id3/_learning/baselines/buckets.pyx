"""Holte's buckets for an ordered column."""

from libc.stdint cimport int32_t

from ..splitting.split cimport outweighs

import numpy as np

from ..._tree import policy
from ..splitting.rules import SLACK

cdef double CLASS_TIE = policy.CLASS_TIE


def bucket_starts(
    const double[::1] values,
    const int32_t[::1] labels,
    const double[::1] weights,
    const double[::1] sizes,
    Py_ssize_t n_classes,
    double min_bucket_size,
):
    """Return the positions where buckets start, the first aside, in sorted rows.

    A bucket closes before a value of another majority class, once its own majority
    class is large enough. Neighbouring buckets of one majority class are then merged.
    """
    cdef ClassTotals bucket = ClassTotals(n_classes), ahead = ClassTotals(n_classes)
    cdef Py_ssize_t i, start = 0, end, bucket_start = 0, last_class = -1
    cdef Py_ssize_t n = values.shape[0]
    min_bucket_size *= 1 - SLACK
    starts = []
    while bucket_start < n:
        ahead.clear()
        end = start
        while end < n and values[end] == values[start]:
            ahead.add(labels[end], weights[end], sizes[end])
            end += 1
        if start == n or (
            start > bucket_start
            and ahead.majority != bucket.majority
            and bucket.sizes[bucket.majority] >= min_bucket_size
        ):
            if bucket_start and bucket.majority != last_class:
                starts.append(bucket_start)
            bucket_start, last_class = start, bucket.majority
            bucket.clear()
        for i in range(start, end):
            bucket.add(labels[i], weights[i], sizes[i])
        start = end
    return np.array(starts, np.intp)


cdef class ClassTotals:
    """Weights and sizes by class, and the heaviest class: the first of any tied."""

    cdef double[::1] weights, sizes
    cdef int32_t[::1] present
    cdef Py_ssize_t n_present, majority

    def __init__(self, n_classes):
        self.weights, self.sizes = np.zeros((2, n_classes))
        self.present = np.empty(n_classes, np.int32)

    cdef void clear(self) noexcept:
        cdef Py_ssize_t i
        for i in range(self.n_present):
            self.weights[self.present[i]] = self.sizes[self.present[i]] = 0
        self.n_present = self.majority = 0

    cdef void add(self, int32_t label, double weight, double size) noexcept:
        if self.sizes[label] == 0:
            self.present[self.n_present] = label
            self.n_present += 1
        self.weights[label] += weight
        self.sizes[label] += size
        cdef double most = self.weights[self.majority]
        if outweighs(self.weights[label], most, label < self.majority, CLASS_TIE):
            self.majority = label
