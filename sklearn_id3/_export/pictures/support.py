"""The small print that says how many rows a card stands for."""

from ..labels import amount_text, percent_text
from ..tallies import all_but
from ..view import View


def split_lines(view: View, node: int) -> list[str]:
    """Write ``n = 5``, after the probability if one was asked for."""
    return ([] if view.event is None else [view.outcome(node)]) + _size(view, node)


def end_lines(view: View, node: int) -> list[str]:
    """Write a node's size, and how well its prediction suits the rows."""
    tallies = view.tallies
    if view.tree.classes is None:
        *lines, last = _size(view, node)
        deviation = amount_text(max(view.tree.impurity[node], 0) ** 0.5)
        return [*lines, f"{last}, sd {deviation}"]
    if view.event is None:
        return _class_lines(view, node)
    weight = [tallies.weight_text(node)] if tallies.is_weighted else []
    return [*tallies.rows_of(node, view.event), *weight, *view.decision(node)]


def _size(view: View, node: int) -> list[str]:
    tallies = view.tallies
    rows = [f"n = {view.tree.n_samples[node]:.0f}"] if tallies.knows_rows else []
    return [*rows, tallies.weight_text(node)] if tallies.is_weighted else rows


def _class_lines(view: View, node: int) -> list[str]:
    tree, tallies = view.tree, view.tallies
    label, weight = tree.prediction[node], float(tree.weight[node])
    if tallies.is_weighted:
        rows, amount = tallies.rows_of(node, label), tallies.weight_text(node)
    else:
        rows, amount = [], amount_text(weight)
    if view.gives_shares:
        # Rounded, as the node's weight and its classes' may be summed in other orders.
        share = abs(round(1 - all_but(tallies.class_weights(node), label) / weight, 12))
        return [f"{percent_text(share)} of {amount}", *rows]
    probability = percent_text(round(float(tree.confidence(node)), 12))
    return [
        f"p = {probability}, {'' if tallies.is_weighted else 'n = '}{amount}",
        *rows,
    ]
