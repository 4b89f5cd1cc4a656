"""Put a node's rows in the order of their branches."""

cimport cython
from libc.string cimport memcpy, memset

from ..splitting.node cimport node_rows, sorted_rows
from ..splitting.splitter cimport Splitter

import numpy as np

cdef enum:
    CHUNK = 512


@cython.final
cdef class Partitioner:
    """It divides the splitter's node by the branches that the splitter assigned."""

    def __init__(self, Splitter splitter):
        self.data, self.node = splitter.data, splitter.node
        self.branches = splitter.branches
        self.branch_of_row = np.empty(self.data.n_rows, np.int32)
        self.byte_of_row = splitter.thresholds.byte_of_row
        self.starts, self.cursors = np.empty((2, self.data.most_codes + 3), np.int32)

    cdef void divide(self, Py_ssize_t n_branches, bint into_leaves) noexcept nogil:
        """Partition the node's range by branch, in every order, and set `starts`."""
        cdef Entry* rows = node_rows(self.data, self.node)
        cdef int32_t* branches = &self.branches[0]
        cdef Py_ssize_t i, n = self.node.n_rows
        memset(&self.starts[0], 0, (n_branches + 1) * sizeof(int32_t))
        for i in range(n):
            self.starts[branches[i] + 1] += 1
        for i in range(n_branches):
            self.starts[i + 1] += self.starts[i]

        if into_leaves or self.data.n_sorted == 0:
            pass  # no sorted column will be searched
        elif n_branches <= 256:
            self.partition_sorted(&self.byte_of_row[0], n_branches)
        else:
            self.partition_sorted(&self.branch_of_row[0], n_branches)
        self.partition(rows, n_branches, branches, False)

    cdef void partition_sorted(
        self, Branch* branch_of_row, Py_ssize_t n_branches
    ) noexcept nogil:
        cdef const Entry* rows = node_rows(self.data, self.node)
        cdef const int32_t* branches = &self.branches[0]
        cdef Py_ssize_t i
        for i in range(self.node.n_rows):
            branch_of_row[rows[i].row] = branches[i]
        cdef Entry* by_value
        for i in range(self.data.n_sorted):
            by_value = sorted_rows(self.data, self.node, i).at
            if n_branches == 2:
                self.partition_in_two(by_value)
            else:
                self.partition(by_value, n_branches, branch_of_row, True)

    cdef void partition(
        self, Entry* rows, Py_ssize_t n_branches, Branch* branches, bint by_row
    ) noexcept nogil:
        """Order rows stably by their branches, listed by row or by position."""
        cdef Entry* spare = &self.data.spare_order[self.node.start]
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
        cdef Entry* spare = &self.data.spare_order[self.node.start]
        cdef Py_ssize_t i, n_right = 0
        cdef Entry entry
        for i in range(self.node.n_rows):
            memcpy(&entry, &rows[i], sizeof(Entry))
            memcpy(&rows[i - n_right], &entry, sizeof(Entry))
            memcpy(&spare[n_right], &entry, sizeof(Entry))
            n_right += side_of_row[entry.row]
        memcpy(rows + self.node.n_rows - n_right, spare, n_right * sizeof(Entry))
