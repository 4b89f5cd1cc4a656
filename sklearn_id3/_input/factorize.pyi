from typing import Any

import numpy as np
from numpy.typing import NDArray

def factorize_objects(values: list[Any]) -> tuple[NDArray[np.int32], list[Any]]: ...
def factorize_few_texts(
    offsets: NDArray[np.int64], data: Any, is_gap: NDArray[np.uint8] | None
) -> tuple[NDArray[np.int8], list[str]] | None: ...
