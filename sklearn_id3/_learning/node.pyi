from .dataset import Dataset
from .settings import Settings

class Node:
    def __init__(self, dataset: Dataset, settings: Settings) -> None: ...
