"""What the classification and regression trees share: grow, prune, smooth."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from joblib import cpu_count
from sklearn.utils import Bunch

from .._learning.examples import Examples
from .._learning.growth import grow
from .._learning.pruning import cost_complexity_path, prune_by_cost_complexity
from .._learning.settings import Settings
from .._tree.policy import Policy
from .._tree.tree import Tree
from .base import TreeEstimator
from .examples import examples_for
from .parameters import check_parameters

_MOST_THREADS = 64


class GrowingEstimator(TreeEstimator):
    """An estimator that grows its tree by ID3's greedy search."""

    ccp_alpha: float
    smoothing: float
    n_jobs: int | None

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
            weighted impurity at each.
        """
        check_parameters(self)
        alphas, impurities = cost_complexity_path(self._grow(X, y, sample_weight))
        return Bunch(ccp_alphas=alphas, impurities=impurities)

    def _settings(self, examples: Examples) -> Settings:
        raise NotImplementedError

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> None:
        tree = self._grow(X, y, sample_weight)
        if self.ccp_alpha > 0:
            tree = prune_by_cost_complexity(tree, float(self.ccp_alpha))
        if self.smoothing > 0:
            tree = replace(tree, policy=Policy(float(self.smoothing)))
        self._adopt(tree)

    def _grow(self, X: Any, y: Any, sample_weight: Any) -> Tree:
        """Return the tree that cost-complexity pruning starts from."""
        n_threads = int(self.n_jobs or 1)
        if n_threads < 0:
            n_threads += cpu_count() + 1
        n_threads = min(n_threads, _MOST_THREADS)
        if n_threads <= 1:
            examples = examples_for(self, X, y, sample_weight)
            return grow(examples, self._settings(examples))
        pool = ThreadPoolExecutor(n_threads)
        try:
            examples = examples_for(self, X, y, sample_weight, pool.map)
            return grow(examples, self._settings(examples), pool, n_threads)
        finally:
            pool.shutdown(cancel_futures=True)
