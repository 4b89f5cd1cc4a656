# Hints to the compiler and the processor. None changes a result.

cdef extern from *:
    """
    #ifdef __GNUC__
    #define sklearn_id3_prefetch(address) __builtin_prefetch(address)
    #else
    #define sklearn_id3_prefetch(address) ((void) 0)
    #endif
    """
    # Start to fetch memory that is needed soon. Any address is safe.
    void prefetch "sklearn_id3_prefetch" (const void* address) noexcept nogil
    bint unlikely(bint condition) noexcept nogil  # Cython defines it

cdef enum:
    AHEAD = 256  # entries: a pass over a large node otherwise waits for memory
