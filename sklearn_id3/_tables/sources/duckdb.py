"""A DuckDB relation."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from .source import batch_rows
from .stream import Stream


class DuckDBRelation:
    def __init__(self, relation: Any) -> None:
        self._relation = relation
        self.names: list[Hashable] = relation.columns

    def select(self, names: Sequence[Hashable]) -> Stream:
        # By position, no name can be taken for SQL, or for one in another case.
        places = [f"#{self.names.index(name) + 1}" for name in names]
        selected = self._relation.project(", ".join(places))

        def read() -> Iterator[Any]:
            with selected.to_arrow_reader(batch_rows(len(names))) as reader:
                yield from reader

        return Stream(read)
