from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..presort.dataset import Dataset
from ..settings import Settings

def report_best_splits(
    dataset: Dataset, settings: Settings, depth: int, checkpoint: Callable[[], None]
) -> tuple[float, str | None, int, list[dict[str, Any]]]: ...
def score_tables(
    dataset: Dataset,
    settings: Settings,
    amounts: NDArray[np.float64],
    weights: NDArray[np.float64],
    sizes: NDArray[np.float64],
    bits: float,
) -> list[dict[str, Any]]: ...
