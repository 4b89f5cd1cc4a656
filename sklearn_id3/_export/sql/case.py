"""Lay a tree out as CASE expressions that nest little, however deep it is.

Parsers recurse, and SQLite's may give up at 14 nested CASEs. But a CASE takes its
first true WHEN, so after the WHENs for all of a node's other rows, one child's tests
can follow in the same CASE. Choosing the child that would nest most keeps the nesting
within log2(leaves), and writes each branch once.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..._tree.tree import Tree
from ..._tree.walk import branches
from .columns import Column

# A subtree that fits within this many CASEs nests as the tree does, which reads best.
_PLAIN_NESTING = 6


@dataclass(frozen=True)
class _Clauses:
    """A node whose WHENs are yet to be written, inside `level` CASEs."""

    node: int
    level: int


class CaseWriter:
    """Writes the expression that gives ``outcomes[node]`` for the node a row ends at.

    `columns` is keyed by feature position, and `true` is the dialect's TRUE.
    """

    def __init__(
        self, tree: Tree, columns: Mapping[int, Column], outcomes: list[str], true: str
    ) -> None:
        self._tree = tree
        self._columns = columns
        self._outcomes = outcomes
        self._true = true
        self._height = [0] * tree.node_count
        self._least_nesting = [0] * tree.node_count
        for node in reversed(range(tree.node_count)):
            if children := tree.children(node):
                self._height[node] = 1 + max(self._height[c] for c in children)
                *others, most = sorted(self._least_nesting[c] for c in children)
                self._least_nesting[node] = max(most, 1 + max(others, default=0))

    def write(self) -> str:
        lines = []
        pending = list(self._result("", 0, 0))[::-1]
        while pending:
            if isinstance(item := pending.pop(), str):
                lines.append(item)
            else:
                pending += list(self._clauses(item.node, item.level))[::-1]
        return "\n".join(lines)

    def _result(self, lead: str, node: int, level: int) -> Iterator[str | _Clauses]:
        """Yield the words `lead`, and the value of the node's subtree."""
        indent = "  " * level
        if self._tree.is_leaf(node):
            yield f"{indent}{lead}{self._outcomes[node]}"
        else:
            yield f"{indent}{lead}CASE"
            yield _Clauses(node, level + 1)
            yield f"{indent}END"

    def _clauses(self, node: int, level: int) -> Iterator[str | _Clauses]:
        """Yield the rest of a CASE, for rows that have reached this inner node."""
        tree, indent = self._tree, "  " * level
        column = self._columns[int(tree.feature[node])]
        conditions = dict(zip(tree.children(node), branches(tree, node), strict=True))
        rows_may_stop = tree.default_branch[node] < 0

        last = None
        if self._height[node] > 1 and level + self._height[node] - 1 > _PLAIN_NESTING:
            last = max(conditions, key=self._least_nesting.__getitem__)
        elif not rows_may_stop:
            last = tree.children(node)[tree.default_branch[node]]
        for child, condition in conditions.items():
            if child != last:
                lead = f"WHEN {column.meets(condition)} THEN "
                yield from self._result(lead, child, level)

        if last is None:
            yield f"{indent}ELSE {self._outcomes[node]}"
        elif tree.is_leaf(last):
            yield f"{indent}ELSE {self._outcomes[last]}"
        else:
            if rows_may_stop:
                stops = column.is_missing
                if conditions[last].feature.is_categorical:
                    stops = f"({column.meets(conditions[last])}) IS NOT {self._true}"
                yield f"{indent}WHEN {stops} THEN {self._outcomes[node]}"
            yield _Clauses(last, level)
