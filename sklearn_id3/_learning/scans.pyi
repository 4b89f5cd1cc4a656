from .dataset import Dataset
from .node import Node

class Scanner:
    def __init__(self, node: Node, dataset: Dataset) -> None: ...
