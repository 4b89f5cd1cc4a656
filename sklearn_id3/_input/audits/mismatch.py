"""Warn of new data that no longer matches the training data."""

from typing import Any

import numpy as np
from scipy.special import bdtrc

from ..._features.feature import Feature
from ..._features.values import identity, loose_key, type_name
from ..columns import Levels, subject_of
from ..messages import sample, warn

FEWEST_STRANGERS = 5
_LEAST_EXCESS = 0.05  # of the rows that were expected to match
_LEAST_ODDS_RATIO = 5
_CHANCE = 1e-4
_MOST_UNSEEN = 0.9  # a column expected to be newer than this is an ID


def is_far_above(share: float, expected: float) -> bool:
    """Return whether a share exceeds the expected one by enough to matter."""
    has_excess = share - expected > _LEAST_EXCESS * (1 - expected)
    odds, expected_odds = share * (1 - expected), expected * (1 - share)
    return has_excess and odds >= _LEAST_ODDS_RATIO * expected_odds


def are_too_many(n_strangers: int, n_rows: int, expected: float) -> bool:
    """Return whether strangers are far more than expected, and not by chance."""
    return (
        n_strangers >= FEWEST_STRANGERS
        and is_far_above(n_strangers / n_rows, expected)
        and bdtrc(n_strangers - 1, n_rows, expected) < _CHANCE
    )


def expected_unseen(n_values: int, n_trained: float) -> float:
    """Bound the share of new rows that hold a value which training lacked.

    It is about the share of training rows that were alone with their value (Good and
    Turing), and all the values but one may have been that rare.
    """
    return max(n_values - 1, 1) / max(n_trained, 1)


def share_text(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "1%"


def report_unseen(
    feature: Feature, levels: Levels, refuse: bool, n_trained: float | None
) -> None:
    """Refuse values that training lacked, or give at most one warning of them."""
    unseen = [v for v in levels.in_use() if identity(v) not in feature.codes]
    if not unseen:
        return
    subject = subject_of(feature.name)
    near_misses = "; ".join(
        [
            f"{value!r} for {feature.spellings[key]!r}"
            for value in unseen
            if (key := loose_key(value)) in feature.spellings
        ][:5]
    )
    if refuse:
        raise ValueError(
            f"{subject} holds values not seen in training: {sample(unseen)}"
            + (f" (perhaps {near_misses})" if near_misses else "")
            + ". Correct them, or set handle_unknown='fallback'."
        )

    # These two need no count, so they speak up for a single row too.
    findings = []
    if near_misses:
        findings.append(f"has values spelled otherwise than in training: {near_misses}")
    elif feature.types and (
        strangers := [v for v in unseen if type_name(v) not in feature.types]
    ):
        findings.append(
            f"holds {sample(strangers)}, but in training its values were of another "
            f"type, such as {feature.categories[0]!r}"
        )
    if n_trained is not None and len(levels.codes) >= FEWEST_STRANGERS:
        findings += _find_excess(feature, levels, n_trained)
    if findings:
        warn(
            f"{subject} {'. It '.join(findings)}. New values have no branch of their "
            "own. Prepare the column as it was for training."
        )


def _find_excess(feature: Feature, levels: Levels, n_trained: float) -> list[str]:
    expected = expected_unseen(len(feature.categories), n_trained)
    if expected >= _MOST_UNSEEN:
        return []
    counts = np.bincount(levels.codes.astype(np.intp) + 1)[1:].tolist()
    strangers: list[tuple[Any, int]] = [
        (value, count)
        for value, count in zip(levels.values, counts, strict=False)
        if count and value is not None and identity(value) not in feature.codes
    ]
    n_strangers, n_rows = sum(count for _, count in strangers), len(levels.codes)
    if not are_too_many(n_strangers, n_rows, expected):
        return []
    strangers.sort(key=lambda stranger: -stranger[1])
    return [
        f"holds values not seen in training in {n_strangers / n_rows:.0%} of the rows "
        f"({n_strangers} of {n_rows}), where up to {share_text(expected)} was to be "
        f"expected: {sample([value for value, _ in strangers])}. Training had "
        f"{sample(feature.categories)}"
    ]
