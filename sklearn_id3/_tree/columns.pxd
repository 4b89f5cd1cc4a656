from libc.stdint cimport int8_t, int16_t, int32_t

cdef struct Column:
    const void* data
    int itemsize  # 8 for an ordered column's floats; 1, 2 or 4 for codes
    int n_categories  # -1 for an ordered column


cdef class Columns:
    cdef list arrays
    cdef Column* at


cdef inline int code_at(Column column, Py_ssize_t row) noexcept nogil:
    """Read a code. A gap becomes n_categories, and an unseen value one more."""
    cdef int code
    if column.itemsize == 1:
        code = (<const int8_t*> column.data)[row]
    elif column.itemsize == 2:
        code = (<const int16_t*> column.data)[row]
    else:
        code = (<const int32_t*> column.data)[row]
    return code if code >= 0 else column.n_categories - 1 - code
