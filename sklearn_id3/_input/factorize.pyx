"""Number the distinct objects in a column.

pandas' own function merges 1 with True, and strings that differ after a NUL.
"""

from libc.stdint cimport int32_t

import numpy as np


def factorize_objects(list values):
    """Return each value's code, and the distinct values in order of appearance."""
    codes = np.empty(len(values), np.int32)
    cdef int32_t[::1] out = codes
    cdef dict known = {}
    cdef list distinct = []
    cdef Py_ssize_t i
    for i in range(out.shape[0]):
        value = key = values[i]
        if type(value) is not str:
            if type(value) is float and value != value:
                value = None  # each NaN would be a key of its own
            key = (type(value), value)
        code = known.get(key)
        if code is None:
            code = known[key] = len(distinct)
            distinct.append(value)
        out[i] = code
    return codes, distinct
