"""The cheapest subtree for each number of leaves, by dynamic programming."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint8_t

import numpy as np


@cython.final
cdef class CheapestSubtrees:
    """`costs[k]` is the least total leaf cost with exactly k leaves, or infinite.

    Bottom up, a node takes in its children one by one, as in a knapsack.
    """

    cdef readonly object costs
    cdef const int32_t[::1] first_child, n_branches
    # At `starts[child] + k`: the child's leaves, of k among it and its elder siblings.
    cdef int32_t[::1] allotted
    cdef Py_ssize_t[::1] starts

    def __init__(
        self, tree, const double[::1] leaf_costs, const uint8_t[::1] protected, most
    ):
        cdef Py_ssize_t n_nodes = tree.node_count
        self.first_child = tree.first_child
        n_leaves = tree.sum_up((tree.feature < 0).astype(np.intp))
        so_far = np.cumsum(n_leaves)
        so_far[1:] -= (so_far - n_leaves)[tree.first_child[tree.parent[1:]]]
        most = min(most, tree.n_leaves)
        # A split with more branches than that can only be cut off, and needs no room.
        self.n_branches = tree.n_branches * (tree.n_branches <= most)
        so_far[1:] *= tree.n_branches[tree.parent[1:]] <= most
        self.starts = _offsets(np.minimum(so_far, most) + 1)
        self.allotted = np.zeros(self.starts[n_nodes], np.int32)

        cdef Py_ssize_t[::1] at = _offsets(np.minimum(n_leaves, most) + 1)
        cdef double[::1] least = np.full(at[n_nodes], INFINITY)
        cdef double[::1] joined = np.empty(most + 1)
        cdef Py_ssize_t node, child, k, n
        for node in reversed(range(n_nodes)):
            least[at[node]], n = 0, 1
            for k in range(self.n_branches[node]):
                child = self.first_child[node] + k
                n = self.take_in(
                    child, &least[at[node]], n, &least[at[child]],
                    at[child + 1] - at[child], &joined[0],
                )
            least[at[node]] = INFINITY
            least[at[node] + 1] = INFINITY if protected[node] else leaf_costs[node]
        self.costs = np.array(least[: at[1]])

    cdef Py_ssize_t take_in(
        self,
        Py_ssize_t child,
        double* elders,
        Py_ssize_t n_elders,
        const double* own,
        Py_ssize_t n_own,
        double* joined,
    ) except -1:
        """Join a child's costs to its elder siblings'; return how many that makes."""
        cdef int32_t* allotted = &self.allotted[self.starts[child]]
        cdef Py_ssize_t i, k, n = self.starts[child + 1] - self.starts[child]
        for k in range(n):
            joined[k] = INFINITY
        for k in range(1, n_own):
            PyErr_CheckSignals()
            for i in range(min(n_elders, n - k)):
                if elders[i] + own[k] < joined[i + k]:
                    joined[i + k], allotted[i + k] = elders[i] + own[k], k
        for k in range(n):
            elders[k] = joined[k]
        return n

    def leaves(self, Py_ssize_t n_leaves):
        """Mark the leaves of the cheapest subtree with so many. There must be one."""
        allowances = np.zeros(self.n_branches.shape[0], np.intp)
        cdef Py_ssize_t[::1] allowance = allowances
        cdef Py_ssize_t node, child, first, left
        allowance[0] = n_leaves
        for node in range(allowance.shape[0]):
            left, first = allowance[node], self.first_child[node]
            if left > 1:
                for child in reversed(range(first, first + self.n_branches[node])):
                    allowance[child] = self.allotted[self.starts[child] + left]
                    left -= allowance[child]
        return allowances == 1


def _offsets(lengths):
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.intp)
