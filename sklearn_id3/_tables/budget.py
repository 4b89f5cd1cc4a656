"""The ``memory`` parameter, and how it is shared out."""

import re
from dataclasses import dataclass
from numbers import Integral
from typing import Any

_SIZE = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(?:([kmgt])(i?))?b?\s*", re.IGNORECASE)
# Summaries do not grow with the rows, so a small budget need not starve them.
_LEAST_FOR_SUMMARIES = 32_000_000
_BYTES_PER_CATEGORY = 256  # its text, and its entries in a few dictionaries
_CATEGORIES_ALWAYS_ALLOWED = 4096  # in each column


@dataclass(frozen=True)
class Budget:
    """A pass gathers rows and counts, each held twice while results are joined.

    By the time that nodes are grown, the second copies are gone.
    """

    total: int

    @classmethod
    def read(cls, memory: Any) -> "Budget":
        total = 0
        if isinstance(memory, Integral) and not isinstance(memory, bool):
            total = int(memory)
        elif isinstance(memory, str) and (match := _SIZE.fullmatch(memory)):
            number, prefix, is_binary = match.groups()
            power = " kmgt".index((prefix or " ").lower())
            total = int(float(number) * (1024 if is_binary else 1000) ** power)
        if total <= 0:
            raise ValueError(
                "memory must be a positive number of bytes, or a size such as '256MB' "
                f"or '2GiB'; got {memory!r}."
            )
        return cls(total)

    @property
    def for_rows(self) -> int:
        return self.total // 4

    @property
    def for_counts(self) -> int:
        return max(self.total // 4, _LEAST_FOR_SUMMARIES)

    @property
    def for_growth(self) -> int:
        return self.total // 2

    @property
    def for_survey(self) -> int:
        return max(self.total, 4 * _LEAST_FOR_SUMMARIES)

    def holds_categories(self, n_by_column: list[int]) -> bool:
        n_many = sum(n for n in n_by_column if n > _CATEGORIES_ALWAYS_ALLOWED)
        return n_many * _BYTES_PER_CATEGORY <= self.total

    def __str__(self) -> str:
        return f"memory={size_text(self.total)!r}"


def size_text(n_bytes: float) -> str:
    power = min((len(str(int(n_bytes))) - 1) // 3, 4)
    return f"{n_bytes / 1000**power:.4g}{['', 'k', 'M', 'G', 'T'][power]}B"
