"""Number the distinct objects in a column.

pandas' own function merges 1 with True, and strings that differ after a NUL.
"""

from cpython.object cimport PyObject
from libc.stdint cimport int32_t
from libc.string cimport memset

import numpy as np

cdef enum:
    SLOTS = 251  # a prime, since addresses are multiples of 16


# With borrowed references, since under the stable ABI counting one is a function call.
cdef extern from "Python.h":
    PyObject* PyList_GetItem(list, Py_ssize_t) except NULL
    bint PyUnicode_CheckExact(PyObject*)
    PyObject* PyDict_GetItemWithError(dict, PyObject*) except? NULL
    Py_ssize_t PyLong_AsSsize_t(PyObject*)


def factorize_objects(list values):
    """Return each value's code, and the distinct values in order of appearance."""
    codes = np.empty(len(values), np.int32)
    cdef int32_t[::1] out = codes
    cdef dict known = {}
    cdef list distinct = []
    cdef tuple key = None
    cdef Py_ssize_t i
    cdef PyObject* item
    cdef PyObject* code
    # Booleans, gaps and small integers are a few objects that repeat. Knowing one by
    # its address saves making its key.
    cdef PyObject* recent[SLOTS]
    cdef Py_ssize_t row_of_recent[SLOTS]
    cdef size_t slot
    memset(recent, 0, sizeof(recent))
    for i in range(out.shape[0]):
        item = PyList_GetItem(values, i)
        if not PyUnicode_CheckExact(item):
            slot = <size_t> item % SLOTS
            if recent[slot] == item:
                out[i] = out[row_of_recent[slot]]
                continue
            recent[slot], row_of_recent[slot] = item, i
            key = _typed_key(<object> item)
            item = <PyObject*> key
        code = PyDict_GetItemWithError(known, item)
        if code != NULL:
            out[i] = <int32_t> PyLong_AsSsize_t(code)
            continue
        out[i] = known[<object> item] = len(distinct)
        distinct.append(<object> item if PyUnicode_CheckExact(item) else key[1])
    return codes, distinct


cdef inline tuple _typed_key(value):
    if type(value) is float and value != value:
        value = None  # each NaN would be a key of its own
    return type(value), value
