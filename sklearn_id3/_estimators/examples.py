"""From what the caller passes to `fit` to what the learner takes."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from .._input.encoding import learn_features
from .._input.selection import declared_categorical, declared_orders
from .._input.tables import MAX_ROWS, Table, read_table
from .._input.targets import audit_labels, encode_numbers, read_target
from .._input.weights import (
    check_weights,
    class_factors,
    encode_weighted_labels,
    read_weights,
)
from .._learning.examples import Examples, Map

_READING = ("categorical_features", "ordered_features")
_WEIGHING = ("class_weight", "sample_weight_kind")


def examples_for(
    estimator: Any, X: Any, y: Any, sample_weight: Any, map_: Map = map
) -> Examples:
    """Read training data as an estimator's parameters say."""
    return read_examples(X, y, sample_weight, map_=map_, **reading_of(estimator))[0]


def reading_of(estimator: Any) -> dict[str, Any]:
    """Return the options of `read_examples` that an estimator's parameters set."""
    own = {k: v for k, v in vars(estimator).items() if k in _READING + _WEIGHING}
    return own | {"classify": is_classifier(estimator)}


def read_examples(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    classify: bool = True,
    categorical_features: Any = "from_dtype",
    ordered_features: Any = None,
    class_weight: Any = None,
    sample_weight_kind: str = "frequency",
    audit: bool = True,
    map_: Map = map,
) -> tuple[Examples, Table]:
    """Return the encoded examples, and the table of just those rows."""
    table = read_table(X)
    if table.n_rows > MAX_ROWS:
        raise ValueError(
            f"X has {table.n_rows} rows; the most is {MAX_ROWS}. Use fit_table, or "
            "count equal rows and pass the counts as sample_weight."
        )
    declared = declared_categorical(categorical_features, table)
    orders = declared_orders(ordered_features, table)
    target = read_target(y, table.n_rows)
    weights = read_weights(sample_weight, table.n_rows)

    # Rows of no weight go first, so that they add no category or threshold.
    positions = None if weights is None or weights.all() else np.flatnonzero(weights)
    if classify:
        classes, targets = encode_weighted_labels(target, positions)
    else:
        classes = None
        targets = encode_numbers(target if positions is None else target[positions])
    if classes is not None and audit:
        audit_labels(classes)
    if weights is not None and positions is not None:
        weights = weights[positions]
    examples = Examples((), [], targets, classes, weights, positions=positions)
    examples = _weigh(examples, sample_weight_kind, class_weight)
    if examples.positions is not None:
        table = table.take(examples.positions)

    audited_size = examples.n_whole_rows if audit else None
    features, columns = learn_features(table, declared, audited_size, map_, orders)
    return replace(examples, features=features, columns=columns), table


def _weigh(examples: Examples, kind: str, class_weight: Any) -> Examples:
    """Settle each row's weight, and how many rows and how much evidence it is."""
    weights, sizes = examples.weights, None
    if weights is not None and kind == "importance":
        weights = None if weights.min() == weights.max() else weights / weights.mean()
    elif weights is not None and weights.max() > 1:
        sizes = np.maximum(weights, 1)
    elif weights is not None and weights.min() == 1:
        weights = None
    is_evidence = weights is None or kind == "frequency"

    if examples.classes is not None and class_weight is not None:
        totals = np.bincount(examples.targets, weights, len(examples.classes))
        factors = class_factors(class_weight, examples.classes, totals)
        is_evidence &= np.ptp(factors[(totals > 0) & (factors > 0)]) == 0
        weights = factors[examples.targets] * (1 if weights is None else weights)
        check_weights(weights, "class_weight")
    examples = replace(examples, weights=weights, sizes=sizes)
    if weights is None:
        return examples
    if not is_evidence:
        squared = weights**2 / (1 if sizes is None else sizes)
        examples = replace(examples, squared_weights=squared)
    if weights.all():
        return examples
    if examples.positions is None:
        examples = replace(examples, positions=np.arange(len(weights)))
    return examples.take(np.flatnonzero(weights))
