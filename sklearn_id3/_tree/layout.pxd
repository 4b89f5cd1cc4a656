# The C view of the tree's records. `ragged.py` holds the matching NumPy dtypes.

from libc.stdint cimport int32_t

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
