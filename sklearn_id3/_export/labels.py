"""The wording of a node, shared by the views."""

from numbers import Integral
from typing import Any

from .._features.values import canonical, plain_text
from .._input.messages import sample
from .._tree.tree import Tree


def class_position(tree: Tree, label: Any, parameter: str) -> int:
    """Find the class that a parameter names. None names the second of two."""
    if tree.classes is None:
        raise ValueError(f"{parameter} needs a classifier; got a regressor.")
    if label is None and len(tree.classes) == 2:
        return 1
    labels = [canonical(known) for known in tree.classes.tolist()]
    wanted = canonical(label)
    for position, known in enumerate(labels):
        # The types are compared because True equals 1.
        if type(known) is type(wanted) and known == wanted:
            return position
    raise ValueError(
        f"{parameter} must be one of the classes, {sample(labels)}; got {label!r}."
    )


def check_max_depth(max_depth: Any) -> None:
    is_whole = isinstance(max_depth, Integral) and not isinstance(max_depth, bool)
    if max_depth is not None and not (is_whole and max_depth >= 0):
        raise ValueError(
            f"max_depth must be None or an integer, 0 or more; got {max_depth!r}."
        )


def amount_text(amount: float) -> str:
    """Write a weight: whole ones in full, others to about four digits."""
    return f"{amount:.0f}" if amount >= 1000 else f"{amount:.4g}"


def prediction_text(tree: Tree, node: int) -> str:
    """Write a node's class, or its mean with digits enough to tell nodes apart."""
    if tree.classes is not None:
        return plain_text(tree.classes[tree.prediction[node]])
    mean, spread = float(tree.prediction[node]), float(tree.impurity[0]) ** 0.5
    # Four digits, and one more for each tenfold by which the mean exceeds the spread.
    digits = 3 + len(f"{abs(mean) / spread if spread else 1e11:.0f}")
    return repr(float(f"{mean:.{min(max(digits, 6), 17)}g}")).removesuffix(".0")


def misclassified(tree: Tree, node: int) -> float:
    """Return the training weight at a node that is not of its predicted class."""
    present = tree.class_weights[node]
    return float(present["weight"][present["label"] != tree.prediction[node]].sum())
