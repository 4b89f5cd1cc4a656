"""The tree as indented text."""

from typing import Any

from .._estimators.unwrap import unwrap
from .._tree.tree import Tree
from .._tree.walk import walk
from .labels import amount_text, check_max_depth, misclassified, prediction_text

# Deeper lines state their depth; indenting them would take quadratic space.
_MOST_INDENTS = 50


def export_text(model: Any, *, max_depth: int | None = None) -> str:
    """Write a tree as text, a line for each branch.

    A leaf ends in its prediction and its training weight: ``(5)``, or ``(5/2)`` if
    2 of the 5 are of another class.

    Parameters
    ----------
    model : estimator
        A fitted estimator of this package, or a search or Pipeline that ends in one.
    max_depth : int, default=None
        Show only this many levels. A subtree that is cut off ends in ``...``.

    Returns
    -------
    str
        The lines, without a final newline.

    Examples
    --------
    >>> from sklearn_id3 import ID3Classifier, datasets, export_text
    >>> model = ID3Classifier().fit(*datasets.load_weather(return_X_y=True))
    >>> print(export_text(model, max_depth=1))
    outlook = overcast: yes (4)
    outlook = rainy: yes (5/2) ...
    outlook = sunny: no (5/2) ...
    """
    check_max_depth(max_depth)
    tree = unwrap(model).tree
    lines = []
    for visit in walk(tree, max_depth):
        parts = []
        if visit.condition is not None:
            parts.append(_indent(visit.depth) + visit.condition.text())
        if visit.is_last:
            parts.append(_outcome(tree, visit.node))
        if parts:
            lines.append(": ".join(parts))
    return "\n".join(lines)


def _indent(depth: int) -> str:
    if depth - 1 <= _MOST_INDENTS:
        return "|   " * (depth - 1)
    return "|   " * _MOST_INDENTS + f"[depth {depth}] "


def _outcome(tree: Tree, node: int) -> str:
    weights = amount_text(tree.weight[node])
    if tree.classes is not None and (wrong := misclassified(tree, node)):
        weights += f"/{amount_text(wrong)}"
    more = "" if tree.is_leaf(node) else " ..."
    return f"{prediction_text(tree, node)} ({weights}){more}"
