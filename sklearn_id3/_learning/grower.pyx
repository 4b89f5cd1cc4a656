"""Grow subtrees, depth first, into flat records."""

cimport cython
from libc.math cimport isinf
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy, memset

from .._tree.layout cimport ClassWeight, Cut, Route
from .node cimport Entry, Node, Split, entries
from .records cimport (
    CLASS_WEIGHTS,
    CUTS,
    ROUTES,
    Log,
    Piece,
    Record,
    Stack,
    pop,
    push,
)
from .search cimport GO_ON, Search

import numpy as np

# Branches by row are read at random, so bytes, which stay in cache, are faster.
ctypedef fused Branch:
    uint8_t
    int32_t

cdef enum:
    CHUNK = 512
    SMALL = 1000  # in so few rows, one stray is far more than the tolerance

cdef packed struct Pending:
    int32_t start
    int32_t end
    int32_t depth

PENDING = np.dtype([(name, "i4") for name in ("start", "end", "depth")])


@cython.final
cdef class Grower:
    """One thread's tool for growing nodes of a dataset."""

    cdef Search search
    cdef Node node
    cdef Entry[::1] spare_order
    cdef int32_t[::1] starts, cursors, branch_of_row
    cdef uint8_t[::1] byte_of_row
    cdef Stack pending
    cdef Log log

    def __init__(self, dataset, settings, checkpoint):
        self.search = Search(dataset, settings, checkpoint)
        self.node = self.search.node
        self.spare_order = dataset.spare_order
        self.branch_of_row = np.empty(dataset.n_rows, np.int32)
        self.byte_of_row = self.search.cuts.byte_of_row
        most_branches = self.search.tally.values.shape[0] + 2
        self.starts, self.cursors = np.empty((2, most_branches), np.int32)
        self.pending, self.log = Stack(sizeof(Pending)), Log()

    def grow(self, const Pending[::1] nodes, bint to_the_leaves):
        """Grow neighbouring nodes to the leaves, or one node by one step.

        Returns the `Piece` grown, and the children left open, from left to right.
        """
        cdef Py_ssize_t i
        cdef Piece piece = Piece(self.log)
        with nogil:
            for i in range(nodes.shape[0]):
                self.grow_node(nodes[i])
                while to_the_leaves and self.pending.length:
                    self.grow_node((<Pending*> pop(self.pending))[0])
        piece.end = self.log.records.length
        children = np.empty(self.pending.length, PENDING)
        cdef Pending[::1] view = children
        for i in range(view.shape[0]):
            view[i] = (<Pending*> pop(self.pending))[0]
        return piece, children

    cdef int grow_node(self, Pending pending) except -1 nogil:
        cdef Split split
        cdef Py_ssize_t branch
        self.node.enter(pending.start, pending.end, pending.depth)
        cdef Record* record = self.record_node()
        if self.search.choose(&split) != GO_ON:
            return 0
        self.search.assign(&split)
        self.record_split(record, &split)
        self.divide(split.n_branches, self.makes_leaves(&split))
        for branch in reversed(range(split.n_branches)):
            (<Pending*> push(self.pending))[0] = Pending(
                pending.start + self.starts[branch],
                pending.start + self.starts[branch + 1],
                pending.depth + 1,
            )
        return 0

    cdef Record* record_node(self) except NULL nogil:
        cdef Record* record = <Record*> push(self.log.records)
        cdef Py_ssize_t k
        memset(record, 0, sizeof(Record))
        record.depth = self.node.depth
        if record.depth > self.log.depth:  # two threads' logs may share a cache line
            self.log.depth = record.depth
        record.weight, record.n_samples = self.node.weight, self.node.size
        record.impurity, record.mean = self.node.impurity, self.node.mean
        record.feature = record.default_branch = -1
        if not self.node.is_regression:
            record.n_items[<int> CLASS_WEIGHTS] = self.node.n_classes
        for k in range(record.n_items[<int> CLASS_WEIGHTS]):
            (<ClassWeight*> push(self.log.class_weights))[0] = ClassWeight(
                self.node.label_of[k], self.node.totals[k]
            )
        return record

    cdef int record_split(self, Record* record, const Split* split) except -1 nogil:
        cdef Route route
        cdef Py_ssize_t v
        record.feature, record.n_branches = split.feature, split.n_branches
        record.default_branch = split.default_branch
        if not self.search.n_codes[split.feature]:
            if not isinf(split.threshold):
                (<Cut*> push(self.log.cuts))[0] = Cut(split.threshold, 0, 0)
                record.n_items[<int> CUTS] = 1
            return 0
        for v in range(self.search.tally.n_values):
            route.code = self.search.tally.values[v].code
            route.branch = self.search.tally.values[v].branch
            if route.branch != split.default_branch:
                (<Route*> push(self.log.routes))[0] = route
                record.n_items[<int> ROUTES] += 1
        return 0

    cdef bint makes_leaves(self, const Split* split) noexcept nogil:
        """Return whether it is sure that no child will be searched."""
        cdef int measure = self.node.rules.measure
        if self.node.depth + 1 >= self.node.rules.max_depth:
            return True
        # A perfect score means pure children, unless an impurity is within tolerance.
        if self.node.is_weighted or self.node.is_regression or self.node.n_rows > SMALL:
            return False
        return split.fall + self.node.tolerance[measure] >= self.node.most_fall[measure]

    cdef void divide(self, Py_ssize_t n_branches, bint into_leaves) noexcept nogil:
        """Partition the node's range by branch, in every order, and set `starts`."""
        cdef Entry* rows = entries(self.node, 0)
        cdef int32_t* branches = &self.search.branches[0]
        cdef Py_ssize_t i, n = self.node.n_rows, n_orders = self.node.orders.shape[0]
        memset(&self.starts[0], 0, (n_branches + 1) * sizeof(int32_t))
        for i in range(n):
            self.starts[branches[i] + 1] += 1
        for i in range(n_branches):
            self.starts[i + 1] += self.starts[i]

        if into_leaves or n_orders == 1:
            pass  # no sorted column will be searched
        elif n_branches <= 256:
            self.partition_sorted(&self.byte_of_row[0], n_branches)
        else:
            self.partition_sorted(&self.branch_of_row[0], n_branches)
        self.partition(rows, n_branches, branches, False)

    cdef void partition_sorted(
        self, Branch* branch_of_row, Py_ssize_t n_branches
    ) noexcept nogil:
        cdef const Entry* rows = entries(self.node, 0)
        cdef const int32_t* branches = &self.search.branches[0]
        cdef Py_ssize_t i
        for i in range(self.node.n_rows):
            branch_of_row[rows[i].row] = branches[i]
        for i in range(1, self.node.orders.shape[0]):
            if n_branches == 2:
                self.partition_in_two(entries(self.node, i))
            else:
                self.partition(entries(self.node, i), n_branches, branch_of_row, True)

    cdef void partition(
        self, Entry* rows, Py_ssize_t n_branches, Branch* branches, bint by_row
    ) noexcept nogil:
        """Order rows stably by their branches, listed by row or by position."""
        cdef Entry* spare = &self.spare_order[self.node.start]
        cdef int32_t* cursors = &self.cursors[0]
        cdef int32_t places[CHUNK]
        cdef Py_ssize_t i, branch, count, start = 0, n = self.node.n_rows
        memcpy(cursors, &self.starts[0], n_branches * sizeof(int32_t))
        # In one loop, each cursor's load would wait for the last row's store.
        while start < n:
            count = min(<Py_ssize_t> CHUNK, n - start)
            for i in range(count):
                branch = branches[rows[start + i].row if by_row else start + i]
                places[i] = cursors[branch]
                cursors[branch] += 1
            for i in range(count):
                spare[places[i]] = rows[start + i]
            start += count
        memcpy(rows, spare, n * sizeof(Entry))

    cdef void partition_in_two(self, Entry* rows) noexcept nogil:
        """Write each row to both sides and advance one: no branch, no cursor table."""
        cdef const uint8_t* side_of_row = &self.byte_of_row[0]
        cdef Entry* spare = &self.spare_order[self.node.start]
        cdef Py_ssize_t i, n_right = 0
        cdef Entry entry
        for i in range(self.node.n_rows):
            memcpy(&entry, &rows[i], sizeof(Entry))
            memcpy(&rows[i - n_right], &entry, sizeof(Entry))
            memcpy(&spare[n_right], &entry, sizeof(Entry))
            n_right += side_of_row[entry.row]
        memcpy(rows + self.node.n_rows - n_right, spare, n_right * sizeof(Entry))
