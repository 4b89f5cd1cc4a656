"""Encoded columns of differing types, readable without the GIL."""

cimport cython
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from cpython.mem cimport PyMem_Free, PyMem_Malloc


@cython.final
cdef class Columns:
    """Pointers to arrays, which this keeps alive."""

    def __cinit__(self, list arrays, list n_categories, Py_ssize_t n_rows):
        cdef Py_buffer view
        cdef Py_ssize_t j
        self.arrays = arrays
        self.at = <Column*> PyMem_Malloc(len(arrays) * sizeof(Column))
        if self.at == NULL:
            raise MemoryError
        for j, (array, n) in enumerate(zip(arrays, n_categories, strict=True)):
            PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
            self.at[j] = Column(view.buf, view.itemsize, n)
            fits = view.len == n_rows * view.itemsize
            fits &= (view.itemsize == 8) == (n < 0)
            PyBuffer_Release(&view)
            if not fits:
                raise ValueError("An encoded column has the wrong length or type.")

    def __dealloc__(self):
        PyMem_Free(self.at)
