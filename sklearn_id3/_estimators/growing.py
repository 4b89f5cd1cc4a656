"""What the classification and regression trees share: grow, size, finish."""

import math
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Bunch

from .._input.audits.identifiers import audit_used_columns
from .._input.messages import warn
from .._learning.examples import Examples
from .._learning.growing.finish import finish
from .._learning.growing.grow import grow
from .._learning.growing.threads import Threads, open_threads
from .._learning.settings import NO_DEPTH_LIMIT, Settings
from .._learning.sizing.budget import prune_to_budget
from .._learning.sizing.cost_complexity import (
    cost_complexity_path,
    prune_by_cost_complexity,
)
from .._learning.sizing.pruning import prune_flattened
from .._learning.splitting.criteria import Criterion
from .._tree.policy import Policy
from .._tree.tree import Tree
from .base import TreeEstimator
from .parameters import check_parameters
from .read_examples import examples_for
from .steering import (
    check_forced_splits,
    read_costs,
    read_directions,
    read_forced_splits,
)

# Fractional weights whose mean size is this or more are unlikely to be counts.
_LARGE_WEIGHT = 2


class GrowingEstimator(TreeEstimator):
    """An estimator that grows its tree by ID3's greedy search."""

    categorical_split: str
    max_depth: int | None
    min_samples_split: float
    min_samples_leaf: Any
    min_weight_fraction_leaf: float
    max_leaf_nodes: int | None
    impurity_threshold: float
    min_gain: float
    monotonic_cst: Any
    forced_splits: Any
    n_jobs: int | None

    def _settings(self, examples: Examples) -> Settings:
        """Return the rules of growth. Of the examples, only the totals matter."""
        raise NotImplementedError

    def _limits(
        self, criterion: Criterion, categorical_split: str, examples: Examples
    ) -> Settings:
        """Turn the parameters into absolute terms for these examples."""

        def size(limit: Any) -> float:
            is_count = isinstance(limit, Integral)
            return float(limit if is_count else math.ceil(limit * examples.total_size))

        forced = read_forced_splits(self.forced_splits, examples.features)
        max_depth = min(int(self.max_depth or NO_DEPTH_LIMIT), NO_DEPTH_LIMIT)
        if len(forced) > max_depth:
            raise ValueError(
                f"forced_splits has {len(forced)} entries, but max_depth is "
                f"{max_depth}. Raise max_depth, or force fewer splits."
            )
        return Settings(
            criterion,
            categorical_split,
            max_depth,
            min_split_size=size(self.min_samples_split),
            min_leaf_size=size(self.min_samples_leaf or 1),
            min_leaf_weight=float(self.min_weight_fraction_leaf)
            * examples.total_weight,
            impurity_threshold=float(self.impurity_threshold),
            min_gain=float(self.min_gain),
            mdl=getattr(self, "split_penalty", None) == "mdl",
            directions=read_directions(
                self.monotonic_cst, examples.features, examples.classes
            ),
            forced=forced,
        )

    def _policy(self, examples: Examples, settings: Settings) -> Policy:
        """Return the costs and the directions, without any smoothing."""
        costs = read_costs(getattr(self, "costs", None), examples.classes)
        return Policy(costs=costs, directions=settings.directions)

    def _counts_rows(self, settings: Settings) -> bool:
        """Return whether the tree depends on how many rows the weights stand for."""
        counts = [self.min_samples_split - 1, self.min_samples_leaf or 1]
        return settings.mdl or any(count > 1 for count in counts)

    def _audit_weights(self, examples: Examples, settings: Settings) -> None:
        sizes = examples.sizes
        if sizes is not None and not examples.are_counts:
            self._audit_fractional_sizes(float(sizes.mean()), settings)

    def _audit_fractional_sizes(self, mean: float, settings: Settings) -> None:
        if mean >= _LARGE_WEIGHT and self._counts_rows(settings):
            warn(
                f"sample_weight averages {mean:.3g} and has fractions, but "
                "each weight is taken as a count of rows, so noise passes for "
                "evidence and the tree grows too large. For survey weights or amounts, "
                "set sample_weight_kind='importance'."
            )

    def _finish(
        self, tree: Tree, examples: Examples, settings: Settings, threads: Threads
    ) -> Tree:
        features, columns = examples.features, examples.columns
        tree = finish(tree, features, columns, settings.forced, threads.map)
        used = np.bincount(tree.feature + 1)[1:].nonzero()[0].tolist()
        audit_used_columns(features, columns, used, examples.n_whole_rows)
        return tree


class PlainTree(GrowingEstimator):
    """A tree whose size and smoothing are set by its parameters."""

    ccp_alpha: float
    smoothing: float

    def cost_complexity_pruning_path(
        self, X: Any, y: Any, sample_weight: Any = None
    ) -> Bunch:
        """Compute the values of ``ccp_alpha`` at which the tree shrinks.

        The estimator itself is left unchanged.

        Parameters
        ----------
        X : table of shape (n_samples, n_features)
            The training table.
        y : array-like of shape (n_samples,)
            The target.
        sample_weight : array-like of shape (n_samples,), default=None
            The rows' weights.

        Returns
        -------
        Bunch
            ``ccp_alphas``, rising from 0, and ``impurities``, the leaves' total
            weighted impurity at each. With ``costs`` it is their mean cost.
        """
        check_parameters(self)
        with open_threads(self.n_jobs) as threads:
            tree, examples, settings = self._grow(X, y, sample_weight, threads)
        tree = self._prune_first(tree, examples, settings)
        alphas, impurities = cost_complexity_path(tree, settings.forced)
        return Bunch(ccp_alphas=alphas, impurities=impurities)

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> None:
        with open_threads(self.n_jobs) as threads:
            tree, examples, settings = self._grow(X, y, sample_weight, threads)
            tree = self._size(tree, examples, settings)
            self._adopt(self._finish(tree, examples, settings, threads))

    def _grow(
        self, X: Any, y: Any, sample_weight: Any, threads: Threads
    ) -> tuple[Tree, Examples, Settings]:
        examples = examples_for(self, X, y, sample_weight, threads.map)
        settings = self._settings(examples)
        self._policy(examples, settings)  # a wrong label is refused before the work
        self._audit_weights(examples, settings)
        if (costs := self._foreseen_costs(examples)) is not None:
            settings = replace(settings, leaf_costs=costs)
        return grow(examples, settings, threads), examples, settings

    def _foreseen_costs(self, examples: Examples) -> NDArray[np.float64] | None:
        return None

    def _size(self, tree: Tree, examples: Examples, settings: Settings) -> Tree:
        """Prune a grown tree and give it its policy. The columns are not read."""
        forced = settings.forced
        tree = self._prune_first(tree, examples, settings)
        if self.ccp_alpha > 0:
            tree = prune_by_cost_complexity(tree, float(self.ccp_alpha), forced)
        policy = self._policy(examples, settings)
        tree = tree.with_policy(replace(policy, smoothing=float(self.smoothing)))
        if policy.directions:
            tree = prune_flattened(tree, forced)
        if self.max_leaf_nodes is not None:
            if tree.n_branches[0] > self.max_leaf_nodes and not forced:
                name = tree.features[tree.feature[0]].name
                warn(
                    f"max_leaf_nodes={self.max_leaf_nodes} leaves only the root, since "
                    f"the first split, on column {name!r}, has {tree.n_branches[0]} "
                    "branches. Raise it, or set categorical_split='subset'."
                )
            tree = prune_to_budget(tree, int(self.max_leaf_nodes), forced)
        return tree

    def _prune_first(self, tree: Tree, examples: Examples, settings: Settings) -> Tree:
        """Return the tree that cost-complexity pruning starts from."""
        check_forced_splits(tree, settings.forced, examples.features)
        # Pruning judges a node by its own rows, so without the rest of the policy.
        costs = self._policy(examples, settings).costs
        return self._prune_errors(tree.with_policy(Policy(costs=costs)), settings)

    def _prune_errors(self, tree: Tree, settings: Settings) -> Tree:
        return tree

    def _counts_rows(self, settings: Settings) -> bool:
        prunes = getattr(self, "pruning", None) is not None
        return super()._counts_rows(settings) or prunes or self.smoothing > 0
