# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Grow subtrees, depth first, into flat records."""

cimport cython
from libc.stdint cimport int32_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memset

from .._tree.layout cimport ClassWeight, Cut, Route
from .node cimport Entry, Node, Split, entries
from .search cimport GO_ON, Search

import numpy as np

from .._tree.ragged import CLASS_WEIGHT, CUT, ROUTE

cdef packed struct Pending:
    int32_t start
    int32_t end
    int32_t depth

cdef packed struct Record:
    double weight
    double n_samples
    double impurity
    double mean
    int32_t start
    int32_t depth
    int32_t feature
    int32_t n_branches
    int32_t default_branch
    int32_t n_cuts
    int32_t n_routes
    int32_t n_class_weights

PENDING = np.dtype([(name, "i4") for name in ("start", "end", "depth")])
RECORD = np.dtype(
    [(name, "f8") for name in ("weight", "n_samples", "impurity", "mean")]
    + [(name, "i4") for name in ("start", "depth", "feature", "n_branches")]
    + [(name, "i4") for name in ("default_branch", "n_cuts", "n_routes")]
    + [("n_class_weights", "i4")]
)


@cython.final
cdef class Stack:
    """An array of records that grows without the GIL."""

    cdef char* data
    cdef Py_ssize_t length, capacity, itemsize
    cdef object dtype

    def __init__(self, dtype):
        self.dtype, self.itemsize = dtype, dtype.itemsize

    def __dealloc__(self):
        free(self.data)

    cdef void* push(self) except NULL nogil:
        cdef void* grown
        if self.length == self.capacity:
            grown = realloc(self.data, (2 * self.capacity + 64) * self.itemsize)
            if grown == NULL:
                with gil:
                    raise MemoryError
            self.data, self.capacity = <char*> grown, 2 * self.capacity + 64
        self.length += 1
        return self.data + (self.length - 1) * self.itemsize

    cdef void* pop(self) noexcept nogil:
        self.length -= 1
        return self.data + self.length * self.itemsize

    cdef object drain(self):
        array = np.empty(self.length, self.dtype)
        cdef unsigned char[::1] raw = array.view(np.uint8)
        if self.length:
            with nogil:
                memcpy(&raw[0], self.data, raw.shape[0])
        self.length = 0
        return array


@cython.final
cdef class Grower:
    """One thread's tool for growing nodes of a dataset."""

    cdef Search search
    cdef Node node
    cdef Entry[::1] spare_order
    cdef int32_t[::1] starts, cursors
    cdef Stack pending, records, cuts, routes, class_weights

    def __init__(self, dataset, settings, checkpoint):
        self.search = Search(dataset, settings, checkpoint)
        self.node = self.search.node
        self.spare_order = dataset.spare_order
        most_branches = self.search.tally.values.shape[0] + 2
        self.starts, self.cursors = np.empty((2, most_branches), np.int32)
        self.pending, self.records = Stack(PENDING), Stack(RECORD)
        self.cuts, self.routes = Stack(CUT), Stack(ROUTE)
        self.class_weights = Stack(CLASS_WEIGHT)

    def grow(self, const Pending[::1] nodes, bint to_the_leaves):
        """Grow these nodes to the leaves, or one step; return the nodes left open."""
        cdef Py_ssize_t i
        with nogil:
            for i in range(nodes.shape[0]):
                self.grow_node(nodes[i])
                while to_the_leaves and self.pending.length:
                    self.grow_node((<Pending*> self.pending.pop())[0])
        return self.pending.drain()

    def harvest(self):
        """Return the records of all nodes grown, then their cuts, routes and classes."""
        return (
            self.records.drain(),
            self.cuts.drain(),
            self.routes.drain(),
            self.class_weights.drain(),
        )

    cdef int grow_node(self, Pending pending) except -1 nogil:
        cdef Split split
        cdef Py_ssize_t branch
        self.node.enter(pending.start, pending.end, pending.depth)
        cdef Record* record = self.record_node()
        if self.search.choose(&split) != GO_ON:
            return 0
        self.search.assign(&split)
        self.record_split(record, &split)
        self.divide(split.n_branches)
        for branch in reversed(range(split.n_branches)):
            (<Pending*> self.pending.push())[0] = Pending(
                pending.start + self.starts[branch],
                pending.start + self.starts[branch + 1],
                pending.depth + 1,
            )
        return 0

    cdef Record* record_node(self) except NULL nogil:
        cdef Record* record = <Record*> self.records.push()
        cdef Py_ssize_t k
        memset(record, 0, sizeof(Record))
        record.start, record.depth = self.node.start, self.node.depth
        record.weight, record.n_samples = self.node.weight, self.node.size
        record.impurity, record.mean = self.node.impurity, self.node.mean
        record.feature = record.default_branch = -1
        if not self.node.is_regression:
            record.n_class_weights = self.node.n_classes
        for k in range(record.n_class_weights):
            (<ClassWeight*> self.class_weights.push())[0] = ClassWeight(
                self.node.label_of[k], self.node.totals[k]
            )
        return record

    cdef int record_split(self, Record* record, const Split* split) except -1 nogil:
        cdef Cut cut
        cdef Route route
        cdef Py_ssize_t v
        record.feature, record.n_branches = split.feature, split.n_branches
        record.default_branch = split.default_branch
        if not self.search.n_codes[split.feature]:
            if self.search.cuts.describe(self.search.slot[split.feature], split, &cut):
                (<Cut*> self.cuts.push())[0] = cut
                record.n_cuts = 1
            return 0
        for v in range(self.search.tally.n_values):
            route.code = self.search.tally.values[v].code
            route.branch = self.search.tally.values[v].branch
            if route.branch != split.default_branch:
                (<Route*> self.routes.push())[0] = route
                record.n_routes += 1
        return 0

    cdef void divide(self, Py_ssize_t n_branches) noexcept nogil:
        """Partition the node's range by branch, in every order, and set `starts`."""
        cdef const Entry* rows = entries(self.node, 0)
        cdef const int32_t* branch_of_row = &self.search.branch_of_row[0]
        cdef Py_ssize_t i, n_orders = self.node.orders.shape[0]
        memset(&self.starts[0], 0, (n_branches + 1) * sizeof(int32_t))
        for i in range(self.node.n_rows):
            self.starts[branch_of_row[rows[i].row] + 1] += 1
        for i in range(n_branches):
            self.starts[i + 1] += self.starts[i]
        if self.node.depth + 1 >= self.node.rules.max_depth:
            n_orders = 1  # leaves need no sorted columns
        for i in range(n_orders):
            if n_branches == 2:
                self.partition_in_two(entries(self.node, i))
            else:
                self.partition(entries(self.node, i), n_branches)

    cdef void partition(self, Entry* rows, Py_ssize_t n_branches) noexcept nogil:
        cdef const int32_t* branch_of_row = &self.search.branch_of_row[0]
        cdef Entry* spare = &self.spare_order[self.node.start]
        cdef int32_t* cursors = &self.cursors[0]
        cdef Py_ssize_t i, branch
        memcpy(cursors, &self.starts[0], n_branches * sizeof(int32_t))
        for i in range(self.node.n_rows):
            branch = branch_of_row[rows[i].row]
            spare[cursors[branch]] = rows[i]
            cursors[branch] += 1
        memcpy(rows, spare, self.node.n_rows * sizeof(Entry))

    cdef void partition_in_two(self, Entry* rows) noexcept nogil:
        """Write each row to both sides and advance one: no branch, no cursor table."""
        cdef const int32_t* branch_of_row = &self.search.branch_of_row[0]
        cdef Entry* spare = &self.spare_order[self.node.start]
        cdef Py_ssize_t i, n_right = 0
        cdef Entry entry
        for i in range(self.node.n_rows):
            entry = rows[i]
            rows[i - n_right] = entry
            spare[n_right] = entry
            n_right += branch_of_row[entry.row]
        memcpy(rows + self.node.n_rows - n_right, spare, n_right * sizeof(Entry))
