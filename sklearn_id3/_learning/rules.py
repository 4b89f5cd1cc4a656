"""ZeroR and Holte's OneR, as trees of depth 0 and 1."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._features.feature import GAP
from .._tree.ragged import CUT, ROUTE, Ragged
from .._tree.tree import Tree
from .buckets import bucket_starts
from .criteria import CRITERIA
from .cuts import midpoint
from .examples import Examples
from .growth import grow
from .settings import Settings
from .survey import Survey, measure, partitioned

_ERROR_TIE = 1e-12


def learn_zero_rule(examples: Examples) -> Tree:
    no_columns = replace(examples, features=(), columns=[])
    root = grow(no_columns, Settings(CRITERIA["error"]))
    return replace(root, features=examples.features)


def learn_one_rule(
    examples: Examples, min_bucket_size: float
) -> tuple[Tree, NDArray[np.float64]]:
    """Return the best column's rule, and the error rate of every column's."""
    found = survey_rules(examples, min_bucket_size)
    best = least_error(found.remaining)
    branches, cuts = found.splits[best]["branches"], found.splits[best]["cuts"]
    stump = grow(
        partitioned(examples, [branches]), Settings(CRITERIA["error"], max_depth=1)
    )
    changes: dict[str, Any] = {
        "feature": np.where(stump.feature < 0, stump.feature, best)
    }
    if not (stump.is_leaf(0) or examples.features[best].is_categorical):
        is_root = stump.feature >= 0
        changes["cuts"] = Ragged.from_lengths(is_root * len(cuts), cuts)
        changes["routes"] = Ragged.from_lengths(is_root * 0, np.empty(0, ROUTE))
        if stump.n_branches[0] > len(cuts) + 1:
            changes["default_branch"] = np.where(is_root, len(cuts) + 1, stump.feature)
    return replace(stump, features=examples.features, **changes), found.remaining


def least_error(error_rates: NDArray[np.float64]) -> int:
    """Return the leftmost of the columns that err least."""
    return int(np.argmax(error_rates <= error_rates.min() + _ERROR_TIE))


def survey_rules(examples: Examples, min_bucket_size: float) -> Survey:
    """Score the rule of every column by its errors."""
    rules = _column_rules(examples, min_bucket_size)
    found = measure(partitioned(examples, [b for b, _ in rules]), CRITERIA["error"])
    for split, (branches, cuts) in zip(found.splits, rules, strict=True):
        threshold = cuts["threshold"][0] if len(cuts) == 1 else np.inf
        split.update(branches=branches, cuts=cuts, threshold=threshold)
    return found


def _column_rules(
    examples: Examples, min_bucket_size: float
) -> list[tuple[NDArray[np.int32], NDArray[Any]]]:
    """Return for each column the rows' branches, gaps last, and the cuts between."""
    rules = []
    for feature, column in zip(examples.features, examples.columns, strict=True):
        if feature.is_categorical:
            cuts = np.empty(0, CUT)
            branches = np.where(
                column == GAP, np.int32(len(feature.categories)), column
            )
        else:
            cuts = _bucket_cuts(examples, column, min_bucket_size)
            branches = np.searchsorted(cuts["threshold"], column)
            branches[np.isnan(column)] = len(cuts) + 1
        rules.append((branches.astype(np.int32), cuts))
    return rules


def _bucket_cuts(
    examples: Examples, column: NDArray[np.float64], min_bucket_size: float
) -> NDArray[Any]:
    rows = column.argsort()[: np.count_nonzero(~np.isnan(column))]
    weights, sizes = (
        np.ones(len(rows)) if amounts is None else amounts[rows]
        for amounts in (examples.weights, examples.sizes)
    )
    values, n_classes = column[rows], int(examples.targets.max()) + 1
    starts = bucket_starts(
        values, examples.targets[rows], weights, sizes, n_classes, min_bucket_size
    )
    neighbours = zip(values[starts - 1], values[starts], strict=True)
    return np.array([(midpoint(*pair), *pair) for pair in neighbours], CUT)
