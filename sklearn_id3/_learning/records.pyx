# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Nodes as they are grown, depth first, and their renumbering level by level."""

cimport cython
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from .._tree.layout cimport ClassWeight, Cut, Route

import numpy as np

from .._tree.ragged import CLASS_WEIGHT, CUT, ROUTE, Ragged
from .._tree.tree import NODE_ARRAYS


@cython.final
cdef class Stack:
    """An array of structs that grows."""

    def __init__(self, Py_ssize_t itemsize):
        self.itemsize = itemsize

    cdef int enlarge(self) except -1 nogil:
        with gil:
            # Pages that are never touched cost nothing, and NumPy asks for huge ones.
            self.capacity = 8 * self.capacity + 256
            self.move_to(np.empty(self.capacity * self.itemsize, np.uint8))
        return 0

    cdef void move_to(self, unsigned char[::1] memory) noexcept:
        if self.length:
            memcpy(&memory[0], self.data, self.length * self.itemsize)
        self.memory, self.data = memory, <char*> &memory[0]


@cython.final
cdef class Piece:
    """Part of a tree. Nodes of one depth are in order from left to right."""

    def __init__(self):
        self.records, self.cuts = Stack(sizeof(Record)), Stack(sizeof(Cut))
        self.routes = Stack(sizeof(Route))
        self.class_weights = Stack(sizeof(ClassWeight))


def assemble(list pieces, bint with_means):
    """Join pieces, given from left to right, into the arrays of a `Tree`."""
    # Each depth's next free place among the items of each List, and among the nodes.
    cdef int64_t[:, ::1] cursors = first_places(pieces)
    n_cuts, n_routes, n_class_weights, n_nodes = cursors[cursors.shape[0] - 1]
    arrays = {name: np.empty(n_nodes, dtype) for name, dtype in NODE_ARRAYS.items()}
    arrays["estimates"] = np.empty((n_nodes, 1)) if with_means else None
    all_offsets = np.zeros((<int> N_LISTS, n_nodes + 1), np.int64)
    arrays["cuts"] = Ragged(all_offsets[0], np.zeros(n_cuts, CUT))
    arrays["routes"] = Ragged(all_offsets[1], np.empty(n_routes, ROUTE))
    arrays["class_weights"] = Ragged(
        all_offsets[2], np.empty(n_class_weights, CLASS_WEIGHT)
    )

    cdef int32_t[::1] feature = arrays["feature"], n_branches = arrays["n_branches"]
    cdef int32_t[::1] default_branch = arrays["default_branch"]
    cdef double[::1] weight = arrays["weight"], n_samples = arrays["n_samples"]
    cdef double[::1] impurity = arrays["impurity"]
    cdef double[:, ::1] means = arrays["estimates"]
    cdef int64_t[:, ::1] offsets = all_offsets
    cdef Cut[::1] cuts = arrays["cuts"].items
    cdef Route[::1] routes = arrays["routes"].items
    cdef ClassWeight[::1] class_weights = arrays["class_weights"].items

    cdef Piece piece
    cdef const Record* record
    cdef Cut* cut
    cdef Route* route
    cdef ClassWeight* class_weight
    cdef int64_t* place
    cdef Py_ssize_t i, k, node
    for piece in pieces:
        cut, route = <Cut*> piece.cuts.data, <Route*> piece.routes.data
        class_weight = <ClassWeight*> piece.class_weights.data
        for i in range(piece.records.length):
            record = <Record*> piece.records.data + i
            place = &cursors[record.depth, 0]
            node = place[<int> N_LISTS]
            feature[node], n_branches[node] = record.feature, record.n_branches
            default_branch[node] = record.default_branch
            weight[node], n_samples[node] = record.weight, record.n_samples
            impurity[node] = record.impurity
            if with_means:
                means[node, 0] = record.mean
            for k in range(record.n_items[<int> CUTS]):
                cuts[place[<int> CUTS] + k] = cut[k]
            for k in range(record.n_items[<int> ROUTES]):
                routes[place[<int> ROUTES] + k] = route[k]
            for k in range(record.n_items[<int> CLASS_WEIGHTS]):
                class_weights[place[<int> CLASS_WEIGHTS] + k] = class_weight[k]
            cut += record.n_items[<int> CUTS]
            route += record.n_items[<int> ROUTES]
            class_weight += record.n_items[<int> CLASS_WEIGHTS]
            advance(place, record)
            for k in range(N_LISTS):
                offsets[k, node + 1] = place[k]
    return arrays


cdef first_places(list pieces):
    """Count what lies above each depth. The last row holds the totals."""
    cdef Piece piece
    cdef const Record* record
    cdef Py_ssize_t i
    counts = np.zeros((16, N_LISTS + 1), np.int64)
    cdef int64_t[:, ::1] view = counts
    for piece in pieces:
        for i in range(piece.records.length):
            record = <Record*> piece.records.data + i
            while record.depth + 1 >= view.shape[0]:
                view = counts = np.concatenate([counts, np.zeros_like(counts)])
            advance(&view[record.depth + 1, 0], record)
    return counts.cumsum(axis=0)


cdef inline void advance(int64_t* place, const Record* record) noexcept:
    cdef Py_ssize_t k
    for k in range(N_LISTS):
        place[k] += record.n_items[k]
    place[<int> N_LISTS] += 1
