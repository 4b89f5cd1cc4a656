"""Class labels as arguments, and numbers as the views write them."""

from collections.abc import Hashable, Iterable
from typing import Any

from .._features.values import canonical, identity
from .._input.messages import sample
from .._tree.tree import Tree


def class_position(tree: Tree, label: Any, parameter: str) -> int:
    """Find the class that a parameter names. None names the second of two."""
    if label is None and tree.classes is not None and len(tree.classes) == 2:
        return 1
    return class_positions(tree, [label], parameter)[0]


def class_positions(tree: Tree, labels: Iterable[Any], parameter: str) -> list[int]:
    """Find each of these labels among the classes."""
    if tree.classes is None:
        raise ValueError(f"{parameter} needs a classifier; got a regressor.")
    classes = [canonical(label) for label in tree.classes.tolist()]
    known = {identity(label): position for position, label in enumerate(classes)}
    positions = []
    for label in labels:
        key = identity(canonical(label))
        if not isinstance(key, Hashable) or key not in known:
            raise ValueError(
                f"{parameter} must be one of the classes, {sample(classes)}; got "
                f"{label!r}."
            )
        positions.append(known[key])
    return positions


def amount_text(amount: float) -> str:
    """Write a weight: whole ones in full, others to about four digits."""
    return f"{amount:.0f}" if amount >= 1000 else f"{amount:.4g}"


def mean_text(tree: Tree, node: int) -> str:
    """Write a node's mean with digits enough to tell nodes apart."""
    mean, spread = float(tree.prediction[node]), float(tree.impurity[0]) ** 0.5
    # Four digits, and one more for each tenfold by which the mean exceeds the spread.
    digits = 3 + len(f"{abs(mean) / spread if spread else 1e11:.0f}")
    return repr(float(f"{mean:.{min(max(digits, 6), 17)}g}")).removesuffix(".0")


def percent_text(share: float) -> str:
    """Write a share in whole percent, keeping 0% and 100% for none and all."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def probability_text(probability: float) -> str:
    """Write a probability in percent, finely enough to compare rare events."""
    if 0 < probability < 1e-5:
        return "<0.001%"
    if 0.999 < probability < 1:
        return ">99.9%"
    percent = 100 * probability
    digits = f"{percent:.2g}" if percent < 1 else f"{percent:.1f}"
    return f"{digits.removesuffix('.0')}%"
