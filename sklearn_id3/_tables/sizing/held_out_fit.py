"""Fit a cross-validated tree with one held-out share in place of its folds."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from ..._estimators.read_folds import tells_rows_apart
from ..._estimators.self_sizing import SelfSizingTree, once_each_if_uniform
from ..._features.feature import EXACT_INTEGERS
from ..._learning.sizing.folds import GrownFold
from ..._tree.tree import Tree
from ..growing.by_passes import open_learner
from ..growing.passes import Routes
from ..reading.codebook import Codebook, Coded
from ..reading.outcomes import FRACTIONS
from ..reading.profile import Profile
from ..reading.summaries import OrderedSummary
from ..sources.source import Source
from .dealing import Dealer, RepeatsJob, Side
from .scoring import HeldOutJob, without_bands


def select_on_held_out(
    estimator: SelfSizingTree, source: Source, profile: Profile
) -> tuple[Tree, dict[str, Any]]:
    """As `SelfSizingTree._select`, from a source."""
    totals, progress = profile.totals, profile.progress
    row_size = profile.uniform_size
    choices = estimator._choices(totals, row_size)
    metric = estimator._METRICS[estimator._scoring(totals)]

    seed = check_random_state(estimator.random_state).randint(2**31 - 1)
    job = RepeatsJob(seed, _is_count_table(profile))
    encode = partial(_encode, profile.codebook, row_size)
    with source.encoded(partial(encode, None), keep=False) as batches:
        buckets = progress.run(batches, job, "finding repeated rows")
    dealer = Dealer.of(job, buckets, 1 / estimator.cv)
    if buckets.squared_weight:
        totals = replace(totals, squared_weights=np.array([buckets.squared_weight]))

    with open_learner(
        source, profile, estimator.n_jobs, partial(encode, dealer)
    ) as learner:
        layout = (
            learner.layout.with_amounts("squared_weights")
            if row_size > 1
            else learner.layout
        )
        trees = list(map(replace(learner, layout=layout).grow, choices))
        if dealer.divides_rows:
            layout = layout.with_amounts("weights", "sizes")
        trainer = replace(
            learner, layout=layout, share=Side(False, dealer.divides_rows)
        )
        trained = list(
            map(trainer.grow, estimator._on_share(choices, 1 - dealer.share))
        )
        scoring = HeldOutJob(
            [Routes.of(tree, profile.codings) for tree in trained],
            Side(True, dealer.divides_rows),
            needs_bands=totals.classes is None and not metric.needs_only_moments,
        )
        rows = progress.run(learner.batches, scoring, "scoring")

    folds = []
    # A tiny table may have no rows on one side.
    if rows is not None and not np.isclose(
        rows.weights.sum(), totals.total_weight, atol=0
    ):
        folds.append(GrownFold(trained, without_bands(rows)))
    return estimator._select(totals, trees, folds, row_size)


def _is_count_table(profile: Profile) -> bool:
    """As in `read_folds`. Values too many to count are taken to tell rows apart."""
    if profile.uniform_size > 1 or profile.sums[FRACTIONS]:
        return False
    summaries = [s for s in profile.survey.columns if isinstance(s, OrderedSummary)]
    n_values = [int(np.count_nonzero(coding.counts)) for coding in profile.codings]
    n_values += [profile.n_rows if s.spans.shift else len(s.spans) for s in summaries]
    are_few = not tells_rows_apart(max(n_values), profile.n_rows)
    return bool(are_few and profile.n_rows < profile.totals.total_size < EXACT_INTEGERS)


def _encode(
    codebook: Codebook, row_size: float, dealer: Dealer | None, batch: Any
) -> Coded:
    rows: Any = codebook.encode(batch)
    if row_size > 1:
        rows = (
            once_each_if_uniform(rows)
            if len(rows)
            else replace(rows, squared_weights=rows.weights)
        )
    return rows if dealer is None else dealer.deal(rows)
