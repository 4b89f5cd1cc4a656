"""Which column of a batch is what."""

from collections.abc import Hashable
from dataclasses import dataclass


@dataclass(frozen=True)
class Roles:
    """A batch holds the features, then the target, then any weight."""

    features: tuple[Hashable, ...]
    target: Hashable
    weight: Hashable | None

    @property
    def names(self) -> list[Hashable]:
        weight = [] if self.weight is None else [self.weight]
        return [*self.features, self.target, *weight]
