import numpy as np
from numpy.typing import NDArray

def find_neighbours(
    values: NDArray[np.float64], thresholds: NDArray[np.float64]
) -> NDArray[np.float64]: ...
