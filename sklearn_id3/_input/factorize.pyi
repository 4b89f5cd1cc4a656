from typing import Any

import numpy as np
from numpy.typing import NDArray

def factorize_objects(values: list[Any]) -> tuple[NDArray[np.int32], list[Any]]: ...
