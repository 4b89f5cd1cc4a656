"""What each parameter may be, and how the limits become the learner's settings."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from .._learning.criteria import CRITERIA, Criterion
from .._learning.examples import Examples
from .._learning.settings import CATEGORICAL_SPLITS, NO_DEPTH_LIMIT, Settings

Rule = tuple[str, Callable[[Any], bool]]


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _is_number(value: Any) -> bool:
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    return is_real and abs(value) < 1e308


def _is_fraction(value: Any) -> bool:
    return _is_number(value) and not _is_whole(value) and 0 < value <= 1


def _is_count(value: Any, least: int) -> bool:
    return _is_whole(value) and _is_number(value) and value >= least


def _one_of(options: Iterable[str | None]) -> Rule:
    options = list(options)
    return (
        "one of " + ", ".join(map(repr, options)),
        lambda value: isinstance(value, str | None) and value in options,
    )


def _is_class_weight(value: Any) -> bool:
    if isinstance(value, Mapping):
        return all(_is_number(weight) and weight >= 0 for weight in value.values())
    return value is None or (isinstance(value, str) and value == "balanced")


_NOT_NEGATIVE: Rule = ("a finite number, 0 or more", lambda v: _is_number(v) and v >= 0)

# `categorical_features` is checked against the table, in `_input/selection.py`.
_RULES: dict[str, Rule] = {
    "criterion": _one_of(CRITERIA),
    "categorical_split": _one_of(CATEGORICAL_SPLITS),
    "max_depth": (
        "None or an integer, 1 or more",
        lambda v: v is None or _is_count(v, 1),
    ),
    "min_samples_split": (
        "an integer, 2 or more, or a fraction in (0, 1]",
        lambda v: _is_count(v, 2) or _is_fraction(v),
    ),
    "min_samples_leaf": (
        "an integer, 1 or more, or a fraction in (0, 1)",
        lambda v: _is_count(v, 1) or (_is_fraction(v) and v < 1),
    ),
    "min_weight_fraction_leaf": (
        "a number in [0, 0.5]",
        lambda v: _is_number(v) and 0 <= v <= 0.5,
    ),
    "class_weight": (
        "None, 'balanced', or a dict from labels to weights that are not negative",
        _is_class_weight,
    ),
    "impurity_threshold": _NOT_NEGATIVE,
    "min_gain": _NOT_NEGATIVE,
    "split_penalty": _one_of([None, "mdl"]),
    "pruning": _one_of([None, "pessimistic"]),
    "confidence": ("a number in (0, 0.5]", lambda v: _is_number(v) and 0 < v <= 0.5),
    "ccp_alpha": _NOT_NEGATIVE,
    "smoothing": _NOT_NEGATIVE,
    "handle_unknown": _one_of(["fallback", "error"]),
    "n_jobs": (
        "None or an integer other than 0",
        lambda v: v is None or (_is_whole(v) and v != 0),
    ),
    "min_bucket_size": ("an integer, 1 or more", lambda v: _is_count(v, 1)),
}


def check_parameters(estimator: object, names: Iterable[str] = _RULES) -> None:
    """Check those of the named parameters that the estimator has."""
    parameters = vars(estimator)
    for name in names:
        wanted, is_valid = _RULES[name]
        if name in parameters and not is_valid(parameters[name]):
            raise ValueError(
                f"The {name!r} parameter of {type(estimator).__name__} must be "
                f"{wanted}; got {parameters[name]!r}."
            )


def resolve_settings(
    tree: Any, criterion: Criterion, mdl: bool, examples: Examples
) -> Settings:
    """Turn a tree estimator's limits into absolute ones for these examples."""

    def size(limit: Any) -> float:
        return float(
            limit if _is_whole(limit) else math.ceil(limit * examples.total_size)
        )

    return Settings(
        criterion,
        categorical_split=tree.categorical_split,
        max_depth=min(int(tree.max_depth or NO_DEPTH_LIMIT), NO_DEPTH_LIMIT),
        min_split_size=size(tree.min_samples_split),
        min_leaf_size=size(tree.min_samples_leaf),
        min_leaf_weight=float(tree.min_weight_fraction_leaf) * examples.total_weight,
        impurity_threshold=float(tree.impurity_threshold),
        min_gain=float(tree.min_gain),
        mdl=mdl,
    )
