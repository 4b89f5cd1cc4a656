import numpy as np
from numpy.typing import NDArray

from .shapley import Edges

def add_integrand(
    edges: Edges,
    standing: NDArray[np.uint8],
    t: float,
    dt: float,
    out: NDArray[np.float64],
) -> None: ...
