"""What the learner is told: a criterion and limits, in absolute terms."""

from dataclasses import dataclass

from .criteria import Criterion

NO_DEPTH_LIMIT = 2**31 - 1
CATEGORICAL_SPLITS = ("multiway", "binary", "grouped")


@dataclass(frozen=True)
class Settings:
    """The rules of growth. A *size* counts each row as ``max(sample_weight, 1)``."""

    criterion: Criterion
    categorical_split: str = "multiway"
    max_depth: int = NO_DEPTH_LIMIT
    min_split_size: float = 2
    min_leaf_size: float = 1
    min_leaf_weight: float = 0.0
    impurity_threshold: float = 0.0
    min_gain: float = 0.0
    mdl: bool = False
