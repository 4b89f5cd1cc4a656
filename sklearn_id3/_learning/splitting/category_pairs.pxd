# A shortcut for large nodes: count neighbouring dense columns two at a time.
#
# Two codes, read as one number, are counted in one step. Parting those counts then
# takes time by the pairs of values, not by the rows.

from libc.stdint cimport int32_t, uint8_t, uint16_t

from ..presort.view cimport DatasetView, Entry
from .node cimport Node, node_codes, node_rows

cdef enum:
    # Cells for one class. The excess keeps the classes in different lines of the cache.
    PAIR_CELLS = 256 * 256 + 80


cdef inline void count_in_pairs(
    DatasetView data, Node node, int32_t* pairs, int32_t* counts, Py_ssize_t stride
) noexcept nogil:
    """Add to a row of `counts` for each class. `pairs` is all 0, before and after."""
    cdef const Entry* rows = node_rows(data, node)
    cdef const int32_t* number_of = &node.number_of[0]
    cdef const uint8_t* codes
    cdef int32_t* cells
    cdef Py_ssize_t block, first, end, i, j, k, a, b
    cdef Py_ssize_t n = node.n_rows, width = data.codes.shape[2]
    for block in range(data.block_starts.shape[0] - 1):
        first, end = data.block_starts[block], data.block_starts[block + 1]
        codes = node_codes(data, node)
        for i in range(n):
            cells, j = pairs + number_of[rows[i].tag] * PAIR_CELLS, first
            while j + 4 <= end:
                a, b = pair_at(codes + j), pair_at(codes + j + 2)
                cells[a] += 1
                cells[b] += 1
                j += 4
            for j in range(j, end):
                cells[codes[j]] += 1
            codes += width
        for k in range(node.n_classes):
            part_pairs(
                &data.cell_offsets[first],
                end - first,
                pairs + k * PAIR_CELLS,
                counts + k * stride + data.cell_offsets[first],
            )


cdef inline Py_ssize_t pair_at(const uint8_t* codes) noexcept nogil:
    return <uint16_t> (codes[0] | codes[1] << 8)


cdef inline void part_pairs(
    const int32_t* offsets, Py_ssize_t n_columns, int32_t* pairs, int32_t* counts
) noexcept nogil:
    """Move one class's counts of a block of columns from `pairs` to `counts`."""
    cdef Py_ssize_t j, a, b, base = offsets[0], n_paired = n_columns - n_columns % 4
    for j in range(0, n_paired, 2):
        for b in range(offsets[j + 1] - base, offsets[j + 2] - base):
            for a in range(offsets[j] - base, offsets[j + 1] - base):
                counts[a] += pairs[a + 256 * b]
                counts[b] += pairs[a + 256 * b]
                pairs[a + 256 * b] = 0
    for a in range(offsets[n_paired] - base, offsets[n_columns] - base):
        counts[a], pairs[a] = pairs[a], 0
