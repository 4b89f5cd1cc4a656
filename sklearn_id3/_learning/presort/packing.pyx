"""The loops that lay training data out for growth."""

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy

from ..._tree.columns cimport Columns, copy_codes
from .view cimport Entry

cdef enum:
    BLOCK = 512  # rows packed at once, so that their part of the matrix stays in cache


def pack_codes(
    list columns,
    list n_categories,
    const int32_t[::1] shifts,
    uint8_t[:, ::1] codes,
    rows,
):
    """Copy a range of rows of categorical columns, shifted, into a row-major matrix."""
    cdef Columns borrowed = Columns(columns, n_categories, codes.shape[0])
    cdef Py_ssize_t j, count, start = rows.start, stop = rows.stop
    cdef Py_ssize_t width = codes.shape[1]
    cdef uint8_t* out
    with nogil:
        while start < stop:
            count = min(<Py_ssize_t> BLOCK, stop - start)
            for j in range(width):
                out = &codes[start, j]
                copy_codes(borrowed.at[j], start, count, shifts[j], out, width)
            start += count


def write_sort_keys(const double[::1] values, uint64_t row_mask, uint64_t[::1] keys):
    """Write integers that sort nearly as the values do, and end in the row."""
    cdef Py_ssize_t row
    cdef uint64_t bits = 0, sign = (<uint64_t> 1) << 63
    with nogil:
        for row in range(values.shape[0]):
            memcpy(&bits, &values[row], 8)
            bits ^= sign | (0 - (bits >> 63))
            if values[row] != values[row]:
                bits = ~row_mask
            keys[row] = (bits & ~row_mask) | row


def write_order(
    const uint64_t[::1] keys,
    uint64_t row_mask,
    const double[::1] values,
    const int32_t[::1] labels,
    Entry[::1] order,
    double[::1] sorted_values,
):
    """List the rows in the keys' order; return whether the values are then sorted.

    A value that belongs a few places earlier is moved there, since keys drop the
    last bits of the values.
    """
    cdef Py_ssize_t i, at, row, moves_left = keys.shape[0]
    cdef double value
    with nogil:
        for i in range(keys.shape[0]):
            row = keys[i] & row_mask
            value = values[row]
            at = i
            while at > 0 and sorted_values[at - 1] > value and moves_left:
                sorted_values[at] = sorted_values[at - 1]
                order[at] = order[at - 1]
                at -= 1
                moves_left -= 1
            sorted_values[at] = value
            order[at].row = row
            order[at].label = labels[row]
    return moves_left > 0


def keep_rows(const Entry[::1] orders, const uint8_t[::1] is_kept, Entry[::1] out):
    """Copy the entries of the kept rows. `out` has room for one more."""
    cdef Py_ssize_t i, n_kept = 0
    with nogil:
        for i in range(orders.shape[0]):
            out[n_kept] = orders[i]
            n_kept += is_kept[orders[i].row]
