"""Fit each kind of estimator on a source, by the steps of its own `fit`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._estimators.baselines import OneRClassifier, ZeroRClassifier
from .._estimators.growing import GrowingEstimator, PlainTree
from .._learning.baselines.one_rule import learn_one_rule_from_counts, learn_zero_rule
from .._learning.growing.threads import open_threads
from .._learning.settings import Settings
from .._tree.tree import Tree
from .budget import Budget
from .growing.edges import cut_between_bins, finish_on_bins
from .growing.growth import Learner, layout_of
from .growing.planner import Planner
from .progress import Progress
from .reading.audits import audit_profile, audit_used
from .reading.outcomes import FRACTIONS, ROWS, SIZE
from .reading.profile import Profile
from .sources.source import Source


@dataclass(frozen=True)
class Fitting:
    source: Source
    profile: Profile
    budget: Budget
    progress: Progress

    def fit(self, estimator: Any) -> None:
        audit_profile(self.profile)
        if isinstance(estimator, ZeroRClassifier):
            estimator._adopt(learn_zero_rule(self.profile.totals))
        elif isinstance(estimator, OneRClassifier):
            self._fit_one_rule(estimator)
        else:
            self._fit_plain(estimator)

    def _fit_one_rule(self, estimator: OneRClassifier) -> None:
        with self._learner(None, keep=False) as learner:
            tables = learner.count_root().tables
        tree, error_rates = learn_one_rule_from_counts(
            tables, estimator.min_bucket_size
        )
        tree = cut_between_bins(tree, self.profile.codings)
        audit_used(self.profile, tree.router.used_features)
        estimator._adopt(tree, error_rates_=error_rates)

    def _fit_plain(self, estimator: PlainTree) -> None:
        profile, settings = self.profile, self._settings(estimator)
        planner = Planner(self.budget, layout_of(profile), profile.codings, 1)
        is_one_pass = (
            settings.max_depth == 1 or profile.n_rows <= planner.most_in_a_node
        )
        with self._learner(estimator.n_jobs, keep=not is_one_pass) as learner:
            grown = learner.grow(settings)
        tree = estimator._size(grown, profile.totals, settings)
        estimator._adopt(self._finish(tree, settings))

    def _settings(self, estimator: GrowingEstimator) -> Settings:
        totals, sums = self.profile.totals, self.profile.sums
        settings = estimator._settings(totals)
        estimator._policy(totals, settings)  # a wrong label is refused before the work
        if sums[FRACTIONS]:
            # The audit asks only for the sizes' mean, and whether any has a fraction.
            sizes = np.array([0.5, 2 * sums[SIZE] / sums[ROWS] - 0.5])
            estimator._audit_weights(replace(totals, sizes=sizes), settings)
        return settings

    def _finish(self, tree: Tree, settings: Settings) -> Tree:
        tree = finish_on_bins(tree, self.profile.codings, settings.forced)
        audit_used(self.profile, tree.router.used_features)
        return tree

    @contextmanager
    def _learner(self, n_jobs: int | None, *, keep: bool) -> Iterator[Learner]:
        profile = self.profile
        with (
            self.source.encoded(profile.codebook.encode, keep=keep) as batches,
            open_threads(n_jobs) as threads,
        ):
            yield Learner(
                batches,
                profile,
                layout_of(profile),
                self.budget,
                self.progress,
                threads,
            )
