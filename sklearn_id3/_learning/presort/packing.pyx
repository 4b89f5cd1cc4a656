"""The loops that lay training data out for growth."""

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..._tree.columns cimport Columns, copy_codes
from .view cimport Entry

cdef enum:
    BLOCK = 512  # rows packed at once, so that their part of the matrix stays in cache
    WORD = 8  # columns packed at once

# Labels are read at random, so bytes, which stay in cache, are faster.
ctypedef fused Label:
    uint8_t
    int32_t


def pack_codes(
    list columns,
    list n_categories,
    const int32_t[::1] shifts,
    uint8_t[:, ::1] codes,
    rows,
):
    """Copy a range of rows of categorical columns, shifted, into a row-major matrix."""
    cdef Columns borrowed = Columns(columns, n_categories, codes.shape[0])
    cdef Py_ssize_t i, j, word, first, count, start = rows.start, stop = rows.stop
    cdef uint8_t by_column[WORD][BLOCK]
    cdef uint8_t by_row[BLOCK * WORD]
    cdef uint8_t* out
    memset(by_column, 0, sizeof(by_column))
    # Each step but the last is a loop that compilers vectorise.
    with nogil:
        while start < stop:
            count = min(<Py_ssize_t> BLOCK, stop - start)
            for word in range(codes.shape[1] // WORD):
                first = word * WORD
                for j in range(first, min(first + WORD, shifts.shape[0])):
                    out = by_column[j - first]
                    copy_codes(borrowed.at[j], start, count, shifts[j], out)
                for i in range(count):
                    for j in range(WORD):
                        by_row[i * WORD + j] = by_column[j][i]
                for i in range(count):
                    memcpy(&codes[start + i, first], by_row + i * WORD, WORD)
            start += count


def write_sort_keys(const double[::1] values, uint64_t row_mask, uint64_t[::1] keys):
    """Write integers that sort nearly as the values do, and end in the row."""
    cdef Py_ssize_t row
    cdef uint64_t bits = 0, sign = (<uint64_t> 1) << 63
    cdef double value
    with nogil:
        for row in range(values.shape[0]):
            value = values[row] + 0.0  # -0.0 becomes 0.0
            memcpy(&bits, &value, 8)
            bits ^= sign | (0 - (bits >> 63))
            if value != value:
                bits = ~row_mask
            keys[row] = (bits & ~row_mask) | row


def settle_keys(uint64_t[::1] keys, uint64_t row_mask, const double[::1] values):
    """Order sorted keys by the bits that they dropped; return False if that is slow."""
    cdef Py_ssize_t i, at, moves_left = keys.shape[0]
    cdef uint64_t key
    with nogil:
        for i in range(1, keys.shape[0]):
            at, key = i, keys[i]
            while (
                at > 0
                and (keys[at - 1] ^ key) <= row_mask
                and values[keys[at - 1] & row_mask] > values[key & row_mask]
                and moves_left
            ):
                keys[at], keys[at - 1] = keys[at - 1], key
                at -= 1
                moves_left -= 1
    return moves_left > 0


def write_order(
    uint64_t[::1] keys,
    uint64_t row_mask,
    const double[::1] values,
    const Label[::1] labels,
    uint32_t rank_step,
):
    """Turn settled keys into entries, in place; return whether any values are equal."""
    cdef Py_ssize_t i
    cdef uint64_t key, previous = 0
    cdef uint32_t rank = 0
    cdef bint has_ties = False
    cdef Entry entry
    with nogil:
        for i in range(keys.shape[0]):
            key = keys[i]
            entry.row = key & row_mask
            if i == 0:
                pass
            elif (key ^ previous) > row_mask:
                rank += rank_step  # the values, which lie scattered, need not be read
            elif values[entry.row] != values[previous & row_mask]:
                rank += rank_step
            else:
                has_ties = True
            entry.tag = rank | labels[entry.row]
            memcpy(&keys[i], &entry, sizeof(Entry))
            previous = key
    return has_ties


def keep_rows(const Entry[::1] orders, const uint8_t[::1] is_kept, Entry[::1] out):
    """Copy the entries of the kept rows. `out` has room for one more."""
    cdef Py_ssize_t i, n_kept = 0
    with nogil:
        for i in range(orders.shape[0]):
            out[n_kept] = orders[i]
            n_kept += is_kept[orders[i].row]
