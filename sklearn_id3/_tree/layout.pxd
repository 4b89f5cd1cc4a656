# The C view of encoded columns and of the tree's records. `ragged.py` holds the
# matching NumPy dtypes.

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int8_t, int16_t, int32_t

cdef packed struct Cut:
    double threshold
    double below
    double above

cdef packed struct Route:
    int32_t code
    int32_t branch

cdef packed struct ClassWeight:
    int32_t label
    double weight

cdef struct Column:
    const void* data
    int itemsize  # 8 for an ordered column's floats; 1, 2 or 4 for codes
    int n_categories


cdef inline Column borrow_column(array, int n_categories, Py_ssize_t n_rows) except *:
    """Point at an encoded column, which the caller keeps alive."""
    cdef Py_buffer view
    cdef Column column
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef bint fits = view.len == n_rows * view.itemsize
    column.data = view.buf
    column.itemsize = view.itemsize
    column.n_categories = n_categories
    PyBuffer_Release(&view)
    if not fits:
        raise ValueError("The columns differ in length.")
    return column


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


cdef extern from *:
    """
    #if defined(__GNUC__)
    #define ID3_PREFETCH(address) __builtin_prefetch(address)
    #else
    #define ID3_PREFETCH(address) ((void) 0)
    #endif
    """
    void prefetch "ID3_PREFETCH" (const void* address) noexcept nogil
