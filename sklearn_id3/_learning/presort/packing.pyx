"""The loops that lay training data out for growth."""

from libc.math cimport INFINITY, isnan
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..._tree.columns cimport Columns, copy_codes
from .view cimport Entry

cdef double GAP = INFINITY  # no column holds it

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
    """Write integers that sort nearly as the values do, and end in the row.

    Returns whether they do so exactly, as for whole numbers and float32.
    """
    cdef Py_ssize_t row
    cdef uint64_t bits = 0, all_bits = 0, sign = (<uint64_t> 1) << 63
    cdef double value, gap = GAP
    with nogil:
        for row in range(values.shape[0]):
            value = values[row] + 0.0  # -0.0 becomes 0.0
            value = value if value < gap else gap
            memcpy(&bits, &value, 8)
            all_bits |= bits
            bits ^= sign | (0 - (bits >> 63))
            keys[row] = (bits & ~row_mask) | row
    return not all_bits & row_mask


def write_order(
    uint64_t[::1] keys,
    uint64_t row_mask,
    bint are_exact,
    const double[::1] values,
    const Label[::1] labels,
    uint32_t rank_step,
):
    """Turn sorted keys into entries, in place; return whether any values are equal.

    Keys that differ only in the row are settled by their values. If that is slow, it
    gives up and returns None.
    """
    cdef Py_ssize_t i, end, start = 0, n = keys.shape[0], moves_left = n
    cdef uint32_t rank = 0
    cdef bint are_equal, has_ties = False
    cdef uint64_t* key = &keys[0]
    cdef const Label* label = &labels[0]
    with nogil:
        while start < n and moves_left >= 0:
            end = start + 1
            while end < n and (key[start] ^ key[end]) <= row_mask:
                end += 1
            are_equal = are_exact and not isnan(values[key[start] & row_mask])
            if not are_equal:
                moves_left = settle(
                    key + start, end - start, row_mask, &values[0], moves_left
                )
            for i in range(start, end - 1):
                if are_equal or (
                    values[key[i] & row_mask] == values[key[i + 1] & row_mask]
                ):
                    has_ties = True
                    to_entry(key + i, row_mask, rank, label)
                else:
                    to_entry(key + i, row_mask, rank, label)
                    rank += rank_step
            start = write_distinct(key, end - 1, n, row_mask, &rank, rank_step, label)
    return has_ties if moves_left >= 0 else None


cdef Py_ssize_t write_distinct(
    uint64_t* keys,
    Py_ssize_t i,
    Py_ssize_t n,
    uint64_t row_mask,
    uint32_t* next_rank,
    uint32_t rank_step,
    const Label* labels,
) noexcept nogil:
    """Turn keys into entries for as long as each is plainly below the next."""
    cdef uint32_t rank = next_rank[0]
    while i + 1 < n and (keys[i] ^ keys[i + 1]) > row_mask:
        to_entry(keys + i, row_mask, rank, labels)
        rank += rank_step
        i += 1
    if i + 1 == n:
        to_entry(keys + i, row_mask, rank, labels)
        i += 1
    next_rank[0] = rank
    return i


cdef inline void to_entry(
    uint64_t* key, uint64_t row_mask, uint32_t rank, const Label* labels
) noexcept nogil:
    cdef Entry entry
    entry.row = key[0] & row_mask
    entry.tag = rank | labels[entry.row]
    memcpy(key, &entry, sizeof(Entry))


cdef Py_ssize_t settle(
    uint64_t* keys,
    Py_ssize_t n,
    uint64_t row_mask,
    const double* values,
    Py_ssize_t moves_left,
) noexcept nogil:
    """Sort keys by their values, by insertion; return the moves that are left."""
    cdef Py_ssize_t i, at
    cdef uint64_t key
    for i in range(1, n):
        at, key = i, keys[i]
        while at > 0 and values[keys[at - 1] & row_mask] > values[key & row_mask]:
            keys[at], keys[at - 1] = keys[at - 1], key
            at -= 1
        moves_left -= i - at
        if moves_left < 0:
            break
    return moves_left


def keep_rows(const Entry[::1] orders, const uint8_t[::1] is_kept, Entry[::1] out):
    """Copy the entries of the kept rows. `out` has room for one more."""
    cdef Py_ssize_t i, n_kept = 0
    with nogil:
        for i in range(orders.shape[0]):
            out[n_kept] = orders[i]
            n_kept += is_kept[orders[i].row]
