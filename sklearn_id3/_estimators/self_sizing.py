"""What the two cross-validated trees share: grow on folds, choose, report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from .._input.tables import read_table
from .._learning.examples import Examples
from .._learning.growing.threads import open_threads
from .._learning.settings import Settings
from .._learning.sizing.budget import check_budget
from .._learning.sizing.folds import GrownFold, grow_folds
from .._learning.sizing.metrics import Metric
from .._learning.sizing.selection import Scale, Selection
from .._learning.splitting.criteria import Criterion
from .._storage.soundness import require
from .._storage.state import load_array
from .._tree.tree import Tree
from .growing import GrowingEstimator
from .parameters import check_parameters
from .read_examples import examples_for
from .read_folds import read_folds, with_groups
from .steering import check_forced_splits, read_costs

# By default a leaf holds one row in this many, but need never hold more than ten.
_ROWS_PER_LEAF_ROW = 400
_LARGEST_DEFAULT_LEAF = 10

_SCORES = ("mean_test_score", "std_test_score", "std_error")


class SelfSizingTree(GrowingEstimator):
    """A tree whose criterion, size and smoothing are chosen by cross-validation."""

    cv: Any
    scoring: str | None
    tolerance: float | None
    random_state: Any
    cv_results_: pd.DataFrame
    scoring_: str

    _CRITERIA: ClassVar[Mapping[str, Criterion]]
    _METRICS: ClassVar[Mapping[str, Metric]]
    _SMALLEST_DEFAULT_LEAF: ClassVar[int]
    _DERIVED = (
        *GrowingEstimator._DERIVED,
        *("cv_results_", "scoring_", "criterion_", "leaf_price_", "smoothing_"),
    )
    # With metadata routing on, groups arrive without being asked for, as in a splitter.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> Self:
        """Learn from a table, and choose the tree's size on folds of it.

        Parameters
        ----------
        X : table of shape (n_samples, n_features)
            A pandas, polars or pyarrow table, a NumPy array or a list of rows. Text
            and gaps need no encoding.
        y : array-like of shape (n_samples,)
            The target, without gaps.
        sample_weight : array-like of shape (n_samples,), default=None
            The rows' weights, in growing and in scoring. See ``sample_weight_kind``.
        groups : array-like of shape (n_samples,), default=None
            Rows of one group, such as a customer's, stay in one fold. A splitter in
            ``cv`` is given these.

        Returns
        -------
        self
            The fitted estimator. If fitting fails, it is left as it was.
        """
        check_parameters(self)
        with open_threads(self.n_jobs) as threads:
            examples = examples_for(self, X, y, sample_weight, threads.map)
            n_rows = read_table(X, needs_dtypes=False).n_rows  # weightless ones too
            examples = with_groups(once_each_if_uniform(examples), groups, n_rows)
            choices = self._choices(examples)
            self._scoring(examples)  # a wrong one is refused before the work
            self._audit_weights(examples, choices[0])
            folds = read_folds(
                self.cv, self.random_state, examples, X, y, groups, n_rows
            )
            on_share = partial(self._on_share, choices)
            trees, grown = grow_folds(examples, on_share, folds, threads)
            tree, fitted = self._select(examples, trees, grown, uniform_size(examples))
            self._adopt(self._finish(tree, examples, choices[0], threads), **fitted)
        return self

    def _choices(
        self, examples: Examples, row_size: float | None = None
    ) -> list[Settings]:
        """Return the settings for each criterion. `row_size` is `uniform_size`'s."""
        choices = [
            self._limits(criterion, self.categorical_split, examples)
            for criterion in self._CRITERIA.values()
        ]
        if self.min_samples_leaf is not None:
            return choices
        row_size = row_size or uniform_size(examples)
        rows = round(examples.total_size / row_size / _ROWS_PER_LEAF_ROW)
        rows = min(max(rows, self._SMALLEST_DEFAULT_LEAF), _LARGEST_DEFAULT_LEAF)
        return [replace(choice, min_leaf_size=rows * row_size) for choice in choices]

    def _on_share(self, choices: Sequence[Settings], share: float) -> list[Settings]:
        """Return the settings for a share of the rows: fractions are of that share."""
        split, leaf = (
            share if isinstance(limit, float | np.floating) else 1
            for limit in (self.min_samples_split, self.min_samples_leaf)
        )
        return [
            replace(
                choice,
                min_split_size=choice.min_split_size * split,
                min_leaf_size=choice.min_leaf_size * leaf,
                min_leaf_weight=choice.min_leaf_weight * share,
            )
            for choice in choices
        ]

    def _settings(self, examples: Examples) -> Settings:
        by_name = dict(zip(self._CRITERIA, self._choices(examples), strict=True))
        return by_name[getattr(self, "criterion_", next(iter(by_name)))]

    def _counts_rows(self, settings: Settings) -> bool:
        return True

    def _audit_weights(self, examples: Examples, settings: Settings) -> None:
        if uniform_size(examples) == 1:
            super()._audit_weights(examples, settings)

    def _scoring(self, examples: Examples) -> str:
        """Return the name of the metric to choose by."""
        has_costs = bool(read_costs(getattr(self, "costs", None), examples.classes))
        if self.scoring is None:
            return "neg_cost" if has_costs else next(iter(self._METRICS))
        if not isinstance(self.scoring, str) or self.scoring not in self._METRICS:
            raise ValueError(
                f"The 'scoring' parameter of {type(self).__name__} must be None or one "
                f"of {', '.join(map(repr, self._METRICS))}; got {self.scoring!r}. For "
                "another metric, search max_leaf_nodes with GridSearchCV."
            )
        n_classes = 0 if examples.classes is None else len(examples.classes)
        if self._METRICS[self.scoring].needs_both_classes and n_classes > 2:
            raise ValueError(
                f"scoring={self.scoring!r} needs two classes, but y has {n_classes}. "
                "Use the default, or 'neg_log_loss'."
            )
        return self.scoring

    def _select(
        self,
        examples: Examples,
        trees: Sequence[Tree],
        folds: Sequence[GrownFold],
        row_size: float,
    ) -> tuple[Tree, dict[str, Any]]:
        """Return the chosen tree and the fitted attributes. No column is read."""
        choices, scoring = self._choices(examples, row_size), self._scoring(examples)
        budget = None if self.max_leaf_nodes is None else int(self.max_leaf_nodes)
        for tree in trees:
            check_forced_splits(tree, choices[0].forced, examples.features)
            check_budget(tree, budget, choices[0].forced)
        policy, scale = self._policy(examples, choices[0]), Scale.of(examples, row_size)
        selection = Selection(choices, trees, policy, scale, budget)
        selection.score(folds, self._METRICS[scoring])
        chosen = selection.choose(self.tolerance)

        shape = selection.n_leaves.shape
        criterion, price, smoothing = np.indices(shape).reshape(3, -1)
        scores = selection.mean_score, selection.std_score, selection.std_error
        results = self._tabulate(
            criterion,
            selection.prices[price],
            selection.smoothings[smoothing],
            selection.n_leaves.ravel(),
            [score.ravel() for score in scores],
            int(np.ravel_multi_index(chosen, shape)),
        )
        return selection.tree(chosen), {"cv_results_": results, "scoring_": scoring}

    def _tabulate(
        self,
        criterion: Any,
        leaf_price: Any,
        smoothing: Any,
        n_leaves: Any,
        scores: Sequence[Any],
        chosen: int,
    ) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "criterion": np.array(list(self._CRITERIA), object)[criterion],
                "leaf_price": leaf_price,
                "smoothing": smoothing,
                "n_leaves": n_leaves.astype(np.int64),
                **dict(zip(_SCORES, scores, strict=True)),
                "chosen": np.arange(len(criterion)) == chosen,
            }
        )

    def _adopt(self, tree: Tree, **fitted: Any) -> None:
        if (results := fitted.get("cv_results_")) is not None:
            (chosen,) = results[results["chosen"]].itertuples()
            fitted["criterion_"], fitted["smoothing_"] = (
                chosen.criterion,
                chosen.smoothing,
            )
            fitted["leaf_price_"] = chosen.leaf_price
        super()._adopt(tree, **fitted)

    def _dump_fitted(self) -> dict[str, Any]:
        results = self.cv_results_
        is_scored = results["mean_test_score"].notna().all()
        numbers = [
            "leaf_price",
            "smoothing",
            "n_leaves",
            *(_SCORES if is_scored else ()),
        ]
        selection = {
            "scoring": self.scoring_,
            "chosen": int(results["chosen"].to_numpy().argmax()),
            "criterion": results["criterion"].tolist(),
            **dict.fromkeys(_SCORES),
            **{name: results[name].to_numpy(copy=True) for name in numbers},
        }
        return super()._dump_fitted() | {"selection": selection}

    def _load_fitted(self, state: dict[str, Any], **fitted: Any) -> None:
        stored = state["selection"]
        criterion = list(map(list(self._CRITERIA).index, stored["criterion"]))
        require(stored["scoring"] in self._METRICS, "the scoring is known")
        require(stored["chosen"] in range(len(criterion)), "a candidate was chosen")

        def column(name: str, dtype: Any = np.float64) -> Any:
            if name in _SCORES and stored[name] is None:
                return np.nan
            return load_array(stored[name], dtype, len(criterion), name)

        results = self._tabulate(
            criterion,
            column("leaf_price"),
            column("smoothing"),
            column("n_leaves", np.int32),
            list(map(column, _SCORES)),
            stored["chosen"],
        )
        super()._load_fitted(state, cv_results_=results, scoring_=stored["scoring"])


def uniform_size(examples: Examples) -> float:
    """Return what every row counts for, if that is the same for all; otherwise 1."""
    sizes = examples.sizes
    return float(sizes[0]) if sizes is not None and np.ptp(sizes) == 0 else 1.0


def once_each_if_uniform(examples: Examples) -> Examples:
    """Take equal weights for a change of unit, not for evidence of more rows."""
    if examples.weights is None or uniform_size(examples) == 1:
        return examples
    return replace(examples, squared_weights=examples.weights**2)
