from .dataset import Dataset
from .node import Node
from .tally import Tally

class Brancher:
    def __init__(self, node: Node, tally: Tally, dataset: Dataset) -> None: ...
