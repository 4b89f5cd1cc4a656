from collections.abc import Callable
from typing import Any

from .dataset import Dataset
from .settings import Settings

STOPS: tuple[str | None, ...]
BARS: tuple[str | None, ...]

class Search:
    def __init__(
        self, dataset: Dataset, settings: Settings, checkpoint: Callable[[], None]
    ) -> None: ...
    def survey(
        self, depth: int
    ) -> tuple[float, str | None, int, list[dict[str, Any]]]: ...
