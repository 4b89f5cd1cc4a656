"""From what the caller passes to `fit` to what the learner takes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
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
    targets: Any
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


@dataclass(frozen=True)
class Weighing:
    """How sample weights become weights, sizes and evidence. Totals settle it."""

    unit: float | None
    """What sample weights are divided by; None if they make no difference."""
    has_sizes: bool
    factors: NDArray[np.float64] | None
    """By class."""
    is_evidence: bool

    @classmethod
    def choose(
        cls,
        kind: str,
        class_weight: Any,
        classes: NDArray[Any] | None,
        totals: NDArray[Any],
        n_rows: float,
        lightest: float,
        heaviest: float,
    ) -> "Weighing":
        """`totals` are the sample weights by class, of rows that have some."""
        unit = None if lightest == heaviest == 1 else 1.0
        if kind == "importance":
            unit = None if lightest == heaviest else totals.sum() / n_rows
        has_sizes = kind == "frequency" and bool(heaviest > 1)
        is_evidence = unit is None or kind == "frequency"
        factors = None
        if classes is not None and class_weight is not None:
            factors = class_factors(class_weight, classes, totals)
            is_evidence &= bool(np.ptp(factors[(totals > 0) & (factors > 0)]) == 0)
        return cls(unit, has_sizes, factors, is_evidence)

    @property
    def is_weighted(self) -> bool:
        return self.unit is not None or self.factors is not None

    def apply(self, examples: Examples) -> Examples:
        """Take examples whose weights are sample weights."""
        given, weights, sizes, squared = examples.weights, None, None, None
        if given is not None and self.unit is not None:
            weights = given if self.unit == 1 else given / self.unit
            sizes = np.maximum(given, 1) if self.has_sizes else None
        if self.factors is not None:
            weights = self.factors[examples.targets] * (
                1 if weights is None else weights
            )
        if weights is not None and not self.is_evidence:
            squared = weights**2 / (1 if sizes is None else sizes)
        return replace(examples, weights=weights, sizes=sizes, squared_weights=squared)


def _weigh(examples: Examples, kind: str, class_weight: Any) -> Examples:
    """Settle each row's weight, and how many rows and how much evidence it is."""
    given, classes = examples.weights, examples.classes
    if given is None and (classes is None or class_weight is None):
        return examples
    totals = np.array([examples.total_weight])
    if classes is not None:
        totals = np.bincount(examples.targets, given, len(classes))
    extremes = (1, 1) if given is None else (given.min(), given.max())
    n_rows = len(examples.targets)
    weighing = Weighing.choose(kind, class_weight, classes, totals, n_rows, *extremes)
    examples = weighing.apply(examples)
    if given is not None and weighing.has_sizes:
        examples = replace(examples, are_counts=np.array_equal(given, given.round()))
    weights = examples.weights
    if weights is not None and weighing.factors is not None:
        check_weights(weights, "class_weight")
    if weights is None or weights.all():
        return examples
    if examples.positions is None:
        examples = replace(examples, positions=np.arange(len(weights)))
    return examples.take(np.flatnonzero(weights))
