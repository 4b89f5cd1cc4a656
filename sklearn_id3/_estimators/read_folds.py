"""From ``cv`` and ``groups`` to the share of each example that each fold takes."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, check_cv
from sklearn.utils import check_random_state

from .._features.feature import EXACT_INTEGERS
from .._input.columns import read_levels
from .._input.containers import from_sequence
from .._learning.examples import Examples
from .._learning.sizing.folds import Fold

_DISTINCT_SHARE = 0.9
_FEWEST_DISTINCT = 50


def with_groups(examples: Examples, groups: Any, n_rows: int) -> Examples:
    if groups is None:
        return examples
    array = from_sequence(groups, "groups")
    if len(array) != n_rows:
        raise ValueError(
            f"groups has {len(array)} entries, but X has {n_rows} rows. Give one group "
            "for each row."
        )
    codes = read_levels(array, "groups").codes[_kept_rows(examples)]
    return replace(examples, groups=np.unique(codes, return_inverse=True)[1])


def read_folds(
    cv: Any,
    random_state: Any,
    examples: Examples,
    X: Any,
    y: Any,
    groups: Any,
    n_rows: int,
) -> list[Fold]:
    """Return the folds that have rows on both sides. A tiny table may have none."""
    if isinstance(cv, Integral):
        folds = _shuffled_folds(int(cv), random_state, examples)
    else:
        kept = _kept_rows(examples)
        masks = _given_splits(cv, X, y, groups, n_rows)
        folds = [Fold(train[kept], test[kept]) for train, test in masks]
    return [fold for fold in folds if fold.train.any() and fold.test.any()]


def _shuffled_folds(n_folds: int, random_state: Any, examples: Examples) -> list[Fold]:
    targets, sizes, groups = examples.targets, examples.sizes, examples.groups
    strata, splitter = np.zeros(len(targets)), KFold
    if groups is not None:
        n_folds, splitter = min(n_folds, len(np.unique(groups))), GroupKFold
    elif sizes is not None and _is_count_table(examples, sizes):
        return _deal_counts(sizes, min(n_folds, int(sizes.sum())), random_state)
    elif examples.classes is not None:
        counts = np.bincount(targets)
        n_folds, splitter = min(n_folds, counts.max()), StratifiedKFold
        # A class too small for every fold is dealt along with the largest.
        strata = np.where(counts[targets] < n_folds, counts.argmax(), targets)
    if (n_folds := min(n_folds, len(targets))) < 2:
        return []
    splits = splitter(n_folds, shuffle=True, random_state=random_state)
    return [
        Fold(_mask(train, len(targets)), _mask(test, len(targets)))
        for train, test in splits.split(strata, strata, groups)
    ]


def _is_count_table(examples: Examples, sizes: NDArray[np.float64]) -> bool:
    """Return whether the weights say how often each row was seen.

    Equal weights do not. Nor do any, where a column tells the rows apart: a repeat is
    then a copy, which would give its target away to another fold.
    """
    if not (examples.are_counts and sizes.min() < sizes.max() < EXACT_INTEGERS):
        return False
    most_values = max(len(pd.unique(column)) for column in examples.columns)
    return not tells_rows_apart(most_values, len(sizes))


def tells_rows_apart(n_values: int, n_rows: int) -> bool:
    return n_values >= max(_DISTINCT_SHARE * n_rows, _FEWEST_DISTINCT)


def _deal_counts(
    counts: NDArray[np.float64], n_folds: int, random_state: Any
) -> list[Fold]:
    """Send each of the rows that a count stands for to a fold of its own drawing."""
    rng = np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
    dealt = rng.multinomial(counts.astype(np.int64), np.full(n_folds, 1 / n_folds))
    return [Fold((counts - test) / counts, test / counts) for test in dealt.T]


def _given_splits(
    cv: Any, X: Any, y: Any, groups: Any, n_rows: int
) -> list[tuple[NDArray[np.bool_], NDArray[np.bool_]]]:
    remedy = (
        "Give a number of folds, a splitter that suits this table (with groups= in "
        "fit, if it needs them), or a list of (train, test) row positions."
    )
    try:
        splits = check_cv(cv).split(X, y, groups)
        masks = [(_mask(train, n_rows), _mask(test, n_rows)) for train, test in splits]
    except (ValueError, TypeError, IndexError) as error:
        cause = str(error).rstrip(".")
        raise ValueError(f"cv could not split the rows: {cause}. {remedy}") from error
    if not any(train.any() and test.any() for train, test in masks):
        raise ValueError(f"cv gave no split with rows on both sides. {remedy}")
    return masks


def _mask(rows: Any, n_rows: int) -> NDArray[np.bool_]:
    mask = np.zeros(n_rows, bool)
    if len(rows):
        mask[np.asarray(rows)] = True
    return mask


def _kept_rows(examples: Examples) -> Any:
    return slice(None) if examples.positions is None else examples.positions
