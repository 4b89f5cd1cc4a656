from typing import Any

import numpy as np
from numpy.typing import NDArray

from .tree import Tree

class Router:
    @property
    def used_features(self) -> list[int]: ...
    def __init__(self, tree: Tree) -> None: ...
    def route(self, columns: list[NDArray[Any]], n_rows: int) -> NDArray[np.int64]: ...
