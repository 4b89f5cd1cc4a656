from typing import Any

import numpy as np
from numpy.typing import NDArray

def pack_codes(
    columns: list[NDArray[Any]],
    n_categories: list[int],
    shifts: NDArray[np.int32],
    codes: NDArray[np.uint8],
    rows: range,
) -> None: ...
def sort_column(
    values: NDArray[np.float64],
    labels: NDArray[np.uint8] | NDArray[np.int32],
    rank_step: int,
    order: NDArray[np.uint64],
    spare: NDArray[np.uint64],
) -> bool: ...
def keep_rows(
    orders: NDArray[Any], is_kept: NDArray[np.uint8], out: NDArray[Any]
) -> None: ...
