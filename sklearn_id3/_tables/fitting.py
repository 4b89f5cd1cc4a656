"""Fit each kind of estimator on a source, by the steps of its own `fit`."""

from typing import Any

from .._estimators.baselines import OneRClassifier, ZeroRClassifier
from .._estimators.self_sizing import SelfSizingTree
from .._learning.baselines.one_rule import learn_one_rule_from_counts, learn_zero_rule
from .._tree.tree import Tree
from .growing.by_passes import open_learner
from .growing.edges import cut_between_bins, finish_on_bins
from .reading.audits import audit_profile, audit_used
from .reading.outcomes import FRACTIONS, ROWS, SIZE
from .reading.profile import Profile
from .sizing.held_out_fit import select_on_held_out
from .sources.source import Source

Fitted = tuple[Tree, dict[str, Any]]  # what `_adopt` takes


def fit_source(estimator: Any, source: Source, profile: Profile) -> None:
    audit_profile(profile)
    if isinstance(estimator, ZeroRClassifier):
        tree, fitted = learn_zero_rule(profile.totals), dict[str, Any]()
    elif isinstance(estimator, OneRClassifier):
        tree, fitted = _one_rule(estimator, source, profile)
    else:
        tree, fitted = _grown(estimator, source, profile)
    audit_used(profile, tree.router.used_features)
    estimator._adopt(tree, **fitted)


def _one_rule(estimator: OneRClassifier, source: Source, profile: Profile) -> Fitted:
    with open_learner(source, profile, None, max_depth=1) as learner:
        tables = learner.count_root().tables
    tree, error_rates = learn_one_rule_from_counts(tables, estimator.min_bucket_size)
    return cut_between_bins(tree, profile.codings), {"error_rates_": error_rates}


def _grown(estimator: Any, source: Source, profile: Profile) -> Fitted:
    totals, sums = profile.totals, profile.sums
    settings = estimator._settings(totals)
    estimator._policy(totals, settings)  # a wrong label is refused before the work
    if sums[FRACTIONS]:
        estimator._audit_fractional_sizes(sums[SIZE] / sums[ROWS], settings)
    if isinstance(estimator, SelfSizingTree):
        tree, fitted = select_on_held_out(estimator, source, profile)
    else:
        with open_learner(
            source, profile, estimator.n_jobs, max_depth=settings.max_depth
        ) as learner:
            tree = learner.grow(settings)
        tree, fitted = estimator._size(tree, totals, settings), {}
    return finish_on_bins(tree, profile.codings, settings.forced), fitted
