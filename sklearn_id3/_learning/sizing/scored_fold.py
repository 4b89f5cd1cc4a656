"""Every candidate's losses on the rows that one fold holds out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from ..._tree.policy import Policy
from .held_out import HeldOut
from .metrics import Floats, Metric
from .subtree_path import SubtreePath


class ScoredFold:
    """No subtree is built: each row is scored at the node that would predict it."""

    def __init__(
        self,
        paths: Sequence[SubtreePath],
        policies: Sequence[Policy],
        rows: HeldOut,
        metric: Metric,
    ) -> None:
        pairs = zip(paths, rows.nodes, strict=True)
        rows = replace(rows, nodes=np.array([p.kept_node[n] for p, n in pairs]))
        if paths[0].tree.classes is not None:
            rows = rows.by_class()
        elif metric.needs_only_moments:
            rows = rows.by_moments()
        self._rows, self._metric = rows.normalised(metric.balanced), metric
        self._paths = paths
        self._trees = [list(map(path.tree.with_policy, policies)) for path in paths]
        self._shape = (len(paths), len(paths[0].n_leaves), len(policies))

    def mean_losses(self) -> Floats:
        """Return them by path, price and policy."""
        means = np.empty(self._shape)
        for path, policy in np.ndindex(self._shape[::2]):
            means[path, :, policy] = self._losses(path, policy) @ self._rows.weights
        return means

    def variance_of_lags(self, best: tuple[int, ...], lags: Floats) -> Floats:
        """Return the variance of each mean loss less the best one, around `lags`.

        It is given twice: with independent rows, and with independent groups.
        """
        best_losses = self._losses(best[0], best[2])[best[1]]
        by_rows, by_groups = np.zeros((2, *self._shape))
        weights, groups = self._rows.weights, self._rows.groups
        if groups is not None:
            group_weights = csr_array((weights, (groups, np.arange(len(groups)))))
        for path, policy in np.ndindex(self._shape[::2]):
            own = path, slice(None), policy
            misses = self._losses(path, policy) - best_losses - lags[own][:, np.newaxis]
            by_rows[own] = misses**2 @ self._rows.squared_weights
            if groups is not None:
                by_groups[own] = ((group_weights @ misses.T) ** 2).sum(axis=0)
        return np.array([by_rows, by_groups])

    def _losses(self, path: int, policy: int) -> Floats:
        nodes = self._paths[path].stand_in[:, self._rows.nodes[path]]
        return self._metric.losses(self._trees[path][policy], nodes, self._rows)
