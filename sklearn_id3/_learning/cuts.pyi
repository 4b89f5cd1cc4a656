from .dataset import Dataset
from .node import Node

class CutFinder:
    def __init__(self, node: Node, dataset: Dataset) -> None: ...

def midpoint(below: float, above: float) -> float: ...
