"""From what the caller passes to `fit` to what the learner takes."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from .._input.encoding import learn_features
from .._input.selection import declared_categorical
from .._input.tables import MAX_ROWS, Table, read_table
from .._input.targets import audit_labels, encode_labels, encode_numbers, read_target
from .._input.weights import read_weights, weigh_classes
from .._learning.examples import Examples, Map


def examples_for(
    estimator: Any, X: Any, y: Any, sample_weight: Any, map_: Map = map
) -> Examples:
    """Read training data as an estimator's parameters say."""
    examples, _ = read_examples(
        X,
        y,
        sample_weight,
        classify=is_classifier(estimator),
        categorical_features=getattr(estimator, "categorical_features", "from_dtype"),
        class_weight=getattr(estimator, "class_weight", None),
        map_=map_,
    )
    return examples


def read_examples(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    classify: bool = True,
    categorical_features: Any = "from_dtype",
    class_weight: Any = None,
    audit: bool = True,
    map_: Map = map,
) -> tuple[Examples, Table]:
    """Return the encoded examples, and the table of just those rows."""
    table = read_table(X)
    if table.n_rows > MAX_ROWS:
        raise ValueError(
            f"X has {table.n_rows} rows; the most is {MAX_ROWS}. Count equal rows "
            "and pass the counts as sample_weight."
        )
    declared = declared_categorical(categorical_features, table)
    target = read_target(y, table.n_rows)
    weights = read_weights(sample_weight, table.n_rows)

    # Rows of no weight go first, so that they add no class, category or threshold.
    if weights is not None and not weights.all():
        rows = np.flatnonzero(weights)
        table, target, weights = table.take(rows), target[rows], weights[rows]
    if weights is not None and (weights == 1).all():
        weights = None
    sizes = None if weights is None or weights.max() <= 1 else np.maximum(weights, 1)

    classes, targets = (
        encode_labels(target) if classify else (None, encode_numbers(target))
    )
    examples = Examples((), [], targets, classes, weights, sizes)
    if classes is not None and audit:
        audit_labels(classes)
    if classes is not None and class_weight is not None:
        weights = weigh_classes(class_weight, classes, examples.targets, weights)
        examples = replace(examples, weights=weights)
        if not weights.all():
            kept = np.flatnonzero(weights)
            table, examples = table.take(kept), examples.take(kept)

    # A count of 3 stands for three rows, but a weight of 1.2 for just one.
    n_rows = table.n_rows if examples.sizes is None else np.floor(examples.sizes).sum()
    audited_size = n_rows if audit else None
    features, columns = learn_features(table, declared, audited_size, map_)
    return replace(examples, features=features, columns=columns), table
