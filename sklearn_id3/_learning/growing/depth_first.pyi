from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..presort.dataset import Dataset
from ..settings import Settings
from .records import Piece

PENDING: np.dtype[Any]

class Grower:
    def __init__(
        self, dataset: Dataset, settings: Settings, checkpoint: Callable[[], None]
    ) -> None: ...
    def grow(
        self, nodes: NDArray[Any], to_the_leaves: bool
    ) -> tuple[Piece, NDArray[Any]]: ...
