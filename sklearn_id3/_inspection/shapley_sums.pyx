"""The loop of `shapley.py`, which has the formula."""

from libc.stdint cimport uint8_t

import numpy as np

cdef enum:
    # Nodes times rows in the working arrays, which should stay in the cache.
    CELLS = 8192
    FEWEST_ROWS = 8


def add_integrand(
    edges,
    const uint8_t[:, ::1] standing,
    double t,
    double dt,
    double[:, ::1] out,
):
    """Add `dt` times the integrand at `t` to ``out[column, row]``.

    ``standing[node, row]`` is 0 if the row fails an earlier test of the edge's column
    on the way to the node, 1 if it fails only this one, and 2 if it passes them all.
    """
    cdef const Py_ssize_t[::1] parent = edges.parent, column = edges.column
    cdef const double[::1] change = edges.change
    ratios, slopes = edges.at(t)
    cdef const double[:, ::1] ratio = ratios, slope = slopes * dt

    cdef Py_ssize_t n_nodes = standing.shape[0], n_rows = standing.shape[1]
    cdef Py_ssize_t width = min(max(CELLS // n_nodes, FEWEST_ROWS), n_rows)
    cdef double[:, ::1] reach = np.ones((n_nodes, width))
    cdef double[:, ::1] below = np.zeros((n_nodes, width))
    cdef Py_ssize_t node, start = 0
    with nogil:
        while start < n_rows:
            width = min(width, n_rows - start)
            for node in range(1, n_nodes):
                descend(
                    width,
                    &standing[node, start],
                    &ratio[node, 0],
                    change[node],
                    &reach[parent[node], 0],
                    &reach[node, 0],
                    &below[node, 0],
                )
            for node in range(n_nodes - 1, 0, -1):
                ascend(
                    width,
                    &standing[node, start],
                    &slope[node, 0],
                    &below[node, 0],
                    &below[parent[node], 0],
                    &out[column[node], start],
                )
            start += width


cdef inline void descend(
    Py_ssize_t n_rows,
    const uint8_t* standing,
    const double* ratio,
    double change,
    const double* parent_reach,
    double* reach,
    double* below,
) noexcept nogil:
    """Find the product of all factors at a node, and the node's own term."""
    cdef Py_ssize_t i
    cdef double product
    for i in range(n_rows):
        product = parent_reach[i] * ratio[standing[i]]
        reach[i] = product
        below[i] = product * change


cdef inline void ascend(
    Py_ssize_t n_rows,
    const uint8_t* standing,
    const double* slope,
    const double* below,
    double* parent_below,
    double* out,
) noexcept nogil:
    """Credit the edge's column with its subtree's terms, and pass their sum up."""
    cdef Py_ssize_t i
    cdef double terms
    for i in range(n_rows):
        terms = below[i]
        parent_below[i] += terms
        out[i] += terms * slope[standing[i]]
