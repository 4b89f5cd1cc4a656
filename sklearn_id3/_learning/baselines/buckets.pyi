import numpy as np
from numpy.typing import NDArray

def bucket_starts(
    values: NDArray[np.float64],
    labels: NDArray[np.int32],
    weights: NDArray[np.float64],
    sizes: NDArray[np.float64],
    n_classes: int,
    min_bucket_size: float,
) -> NDArray[np.intp]: ...
