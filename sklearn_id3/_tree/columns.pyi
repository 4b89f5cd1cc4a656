from typing import Any

from numpy.typing import NDArray

class Columns:
    def __init__(
        self, arrays: list[NDArray[Any]], n_categories: list[int], n_rows: int
    ) -> None: ...
