"""Find our estimator inside a fitted search or at the end of a Pipeline."""

from dataclasses import dataclass, replace
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from .._tree.tree import Tree
from .base import TreeEstimator


@dataclass(frozen=True)
class Unwrapped:
    """A fitted estimator, and the steps that prepare its input."""

    estimator: TreeEstimator
    transformers: list[Any]

    @property
    def tree(self) -> Tree:
        """The estimator's tree, with column names from the steps if it has none."""
        tree = self.estimator.tree_
        if tree.features[0].named or not self.transformers:
            return tree
        names = None
        try:
            for step in self.transformers:
                names = step.get_feature_names_out(names)
        except (AttributeError, ValueError):
            return tree
        if names is None or len(set(names)) != len(tree.features):
            return tree
        pairs = zip(tree.features, names, strict=True)
        features = [replace(f, name=str(name), named=True) for f, name in pairs]
        return replace(tree, features=tuple(features))

    def transform(self, X: Any) -> Any:
        for step in self.transformers:
            X = step.transform(X)
        return X

    def refuse_transformers(self, action: str, remedy: str) -> None:
        """Raise if the estimator alone would not do what the whole model does."""
        if self.transformers:
            steps = ", ".join(type(step).__name__ for step in self.transformers)
            raise ValueError(
                f"{action} cannot include a Pipeline's steps that transform the input "
                f"({steps}). {remedy}"
            )


def is_search(model: Any) -> bool:
    return all(hasattr(model, name) for name in ("estimator", "refit", "error_score"))


def unwrap(model: Any) -> Unwrapped:
    transformers: list[Any] = []
    while not isinstance(model, TreeEstimator):
        if isinstance(model, Pipeline):
            steps = [step for _, step in model.steps[:-1]]
            # imbalanced-learn's samplers act in training only, and have no transform.
            transformers += [step for step in steps if hasattr(step, "transform")]
            model = model.steps[-1][1]
        elif isinstance(model, FrozenEstimator):
            model = model.estimator
        elif hasattr(model, "best_estimator_"):
            model = model.best_estimator_
        elif is_search(model):
            check_is_fitted(model)
            raise ValueError("This search kept no model. Fit it with refit=True.")
        else:
            raise TypeError(
                "model must be a fitted sklearn_id3 estimator, or a search or Pipeline "
                f"that ends in one; got {type(model).__name__}. If that wraps one, "
                "pass the inner estimator, which may predict otherwise."
            )
    model._fitted_tree()
    return Unwrapped(model, transformers)
