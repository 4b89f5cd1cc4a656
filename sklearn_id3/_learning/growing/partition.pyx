"""Put a node's rows in the order of their branches."""

cimport cython
from libc.string cimport memcpy, memset

from ..splitting.node cimport node_codes, node_rows, sorted_rows
from ..splitting.splitter cimport Splitter

import numpy as np

cdef enum:
    CHUNK = 512
    GROUP = 8


@cython.final
cdef class Partitioner:
    """It divides the splitter's node in every order, and sets `starts`."""

    def __init__(self, Splitter splitter):
        self.data, self.node = splitter.data, splitter.node
        self.branches = splitter.branches
        self.branch_of_row = np.empty(self.data.n_rows, np.int32)
        self.thresholds = splitter.thresholds
        self.byte_of_row = splitter.thresholds.byte_of_row
        self.starts, self.cursors = np.empty((2, self.data.most_codes + 3), np.int32)

    cdef void divide(self, Py_ssize_t n_branches, bint into_leaves) noexcept nogil:
        """Divide by the branches that the splitter assigned."""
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
        self.moves_codes = self.data.codes.shape[2] > 0 and not into_leaves
        self.partition(rows, n_branches, branches, False)
        cdef uint8_t* copy_in_use = &self.data.copy_in_use[self.node.start]
        cdef uint8_t other = 1 - copy_in_use[0]
        for i in range(n_branches * self.moves_codes):
            copy_in_use[self.starts[i]] = other

    cdef void divide_at(self, const Split* split, bint into_leaves) noexcept nogil:
        """A shortcut for a threshold, if there are no dense codes to move."""
        cdef Py_ssize_t slot
        self.thresholds.mark_sides(split)
        self.starts[0], self.starts[2] = 0, self.node.n_rows
        self.starts[1] = self.partition_in_two(node_rows(self.data, self.node))
        for slot in range(0 if into_leaves else self.data.n_sorted):
            # The split's own column is divided already, unless its gaps go left.
            if slot != self.data.slot[split.feature] or split.default_branch == 0:
                self.partition_in_two(sorted_rows(self.data, self.node, slot).at)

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
            if self.moves_codes and not by_row:
                self.move_codes(start, count, places)
            start += count
        memcpy(rows, spare, n * sizeof(Entry))

    cdef void move_codes(
        self, Py_ssize_t start, Py_ssize_t count, const int32_t* places
    ) noexcept nogil:
        """Write some rows' dense codes to their places in the other copy."""
        cdef Py_ssize_t i, j, width = self.data.codes.shape[2]
        cdef uint8_t other = 1 - self.data.copy_in_use[self.node.start]
        cdef const uint8_t* codes = node_codes(self.data, self.node) + start * width
        cdef uint8_t* out = &self.data.codes[other, self.node.start, 0]
        if width > 32:
            for i in range(count):
                memcpy(out + places[i] * width, codes + i * width, width)
            return
        for j in range(0, width, 8):  # for so few bytes, a call would cost the most
            for i in range(count):
                memcpy(out + places[i] * width + j, codes + i * width + j, 8)

    cdef Py_ssize_t partition_in_two(self, Entry* rows) noexcept nogil:
        """Order rows stably by their sides, and return how many go left.

        Deep in a tree most splits peel off a few rows, so a whole group often goes
        one way. Looking its sides up first also keeps reads from waiting for writes.
        """
        cdef const uint8_t* side_of_row = &self.byte_of_row[0]
        cdef Entry* spare = &self.data.spare_order[self.node.start]
        cdef const Entry* unread = rows
        cdef const Entry* end = rows + self.node.n_rows
        cdef Entry* left = rows
        cdef Entry* right = spare
        cdef Entry group[GROUP]
        cdef Py_ssize_t sides[GROUP]
        cdef Py_ssize_t i, n_right
        while end - unread >= GROUP:
            n_right = 0
            for i in range(GROUP):
                sides[i] = side_of_row[unread[i].row]
                n_right += sides[i]
            if n_right == 0:
                memcpy(group, unread, sizeof(group))
                memcpy(left, group, sizeof(group))
                left += GROUP
            elif n_right == GROUP:
                memcpy(right, unread, sizeof(group))
                right += GROUP
            else:
                for i in range(GROUP):
                    send(unread + i, sides[i], &left, &right)
            unread += GROUP
        for i in range(end - unread):
            send(unread + i, side_of_row[unread[i].row], &left, &right)
        memcpy(left, spare, (right - spare) * sizeof(Entry))
        return left - rows


cdef inline void send(
    const Entry* entry, Py_ssize_t side, Entry** left, Entry** right
) noexcept nogil:
    """Write an entry to both sides and advance one, which takes no branch."""
    cdef Entry copy
    memcpy(&copy, entry, sizeof(Entry))
    memcpy(left[0], &copy, sizeof(Entry))
    memcpy(right[0], &copy, sizeof(Entry))
    left[0] += 1 - side
    right[0] += side
