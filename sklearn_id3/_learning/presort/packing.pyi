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
def write_sort_keys(
    values: NDArray[np.float64], row_mask: int, keys: NDArray[np.uint64]
) -> bool: ...
def write_order(
    keys: NDArray[np.uint64],
    row_mask: int,
    are_exact: bool,
    values: NDArray[np.float64],
    labels: NDArray[np.uint8] | NDArray[np.int32],
    rank_step: int,
) -> bool | None: ...
def keep_rows(
    orders: NDArray[Any], is_kept: NDArray[np.uint8], out: NDArray[Any]
) -> None: ...
