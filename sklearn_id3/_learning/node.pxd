from libc.stdint cimport int32_t

from .criteria cimport N_MEASURES, Lookups, Measure, xlogx

cdef packed struct Entry:
    int32_t row
    int32_t label  # beside the row, so that scans read memory in order

cdef struct Rules:
    # `Criterion` and `Settings` describe these.
    Measure measure
    Measure impurity
    Measure information
    bint per_split_info
    bint times_weight
    bint ties_to_gain
    bint binary
    bint grouped
    bint mdl
    bint is_textbook  # a branch for every value, however rare, measured by entropy
    bint needs_gain  # beside the fall in `measure`
    int max_depth
    double min_split_size
    double min_leaf_size  # 0 if any row is enough
    double min_leaf_weight
    double impurity_threshold
    double min_gain

cdef enum Bar:
    ALLOWED
    ONE_VALUE
    LEAVES_TOO_SMALL
    COSTS_TOO_MUCH
    BELOW_AVERAGE

cdef struct Split:
    # The best split by one feature.
    Bar bar
    int feature
    int n_branches
    int default_branch
    Py_ssize_t n_below  # rows with a value at or under the threshold
    double threshold  # infinite if there is none
    double fall
    double gain
    double split_info
    double bits  # log2 of the ways the split could have been chosen
    double penalty
    double score
    double tolerance


cdef class Node:
    cdef Rules rules
    cdef Lookups lookups
    cdef Entry[:, ::1] orders
    cdef const double[::1] xlogx, weights, sizes, targets
    cdef double[::1] amounts
    cdef bint is_weighted, has_sizes, is_regression
    cdef double work

    cdef Py_ssize_t start, n_rows
    cdef int depth
    cdef double weight, size, impurity
    cdef double mean, squared_error  # in regression
    cdef bint is_pure
    # The searches number only the classes present, from 0.
    cdef Py_ssize_t n_classes
    cdef int32_t[::1] label_of, number_of, counts
    cdef double[::1] totals, rarity, label_weights
    cdef double purity[<int> N_MEASURES]
    cdef double most_fall[<int> N_MEASURES]
    cdef double tolerance[<int> N_MEASURES]

    cdef void enter(self, Py_ssize_t start, Py_ssize_t end, int depth) noexcept nogil
    cdef void prepare_search(self) noexcept nogil
    cdef void total_classes(self) noexcept nogil
    cdef void total_residuals(self) noexcept nogil
    cdef void gauge(self, Measure measure) noexcept nogil


cdef inline Entry* entries(Node node, Py_ssize_t order) noexcept nogil:
    return &node.orders[order, node.start]


cdef inline double weight_of(Node node, Py_ssize_t row) noexcept nogil:
    return node.weights[row] if node.is_weighted else 1


cdef inline double size_of(Node node, Py_ssize_t row) noexcept nogil:
    return node.sizes[row] if node.has_sizes else 1


cdef inline double amount_of(Node node, Py_ssize_t row) noexcept nogil:
    """Return what a row adds to its class: its weight, or its weighted residual."""
    return node.amounts[row] if node.is_regression else weight_of(node, row)


cdef inline bint can_be_leaf(Node node, double weight, double size) noexcept nogil:
    return size >= node.rules.min_leaf_size and weight >= node.rules.min_leaf_weight


cdef inline double fall_to(Node node, Measure measure, double purity) noexcept nogil:
    """Return the fall in impurity, given the sum of the branches' purities."""
    return (purity - node.purity[<int> measure]) / node.weight


cdef inline double split_information(Node node, double xlogx_sum) noexcept nogil:
    """Return the entropy of the branches, given the sum of xlogx of their weights."""
    return (xlogx(node.lookups, node.weight) - xlogx_sum) / node.weight


cdef inline int compare(double a, double b, double tolerance) noexcept nogil:
    return (a > b + tolerance) - (b > a + tolerance)


cdef inline int compare_within_feature(
    Node node, double fall, double gain, const Split* best
) noexcept nogil:
    """Return 1 if a split beats the feature's best so far, 0 if they tie, else -1."""
    cdef int order = compare(fall, best.fall, node.tolerance[<int> node.rules.measure])
    if order == 0 and node.rules.ties_to_gain:
        return compare(gain, best.gain, node.tolerance[<int> node.rules.information])
    return order
