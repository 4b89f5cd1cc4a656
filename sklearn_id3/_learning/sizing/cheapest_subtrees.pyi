import numpy as np
from numpy.typing import NDArray

from ..._tree.tree import Tree

class CheapestSubtrees:
    costs: NDArray[np.float64]
    def __init__(
        self,
        tree: Tree,
        leaf_costs: NDArray[np.float64],
        protected: NDArray[np.uint8],
        most: int,
    ) -> None: ...
    def leaves(self, n_leaves: int) -> NDArray[np.bool_]: ...
