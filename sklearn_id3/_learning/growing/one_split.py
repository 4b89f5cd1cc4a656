"""Make one split that a person has asked for."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._tree.tree import Tree
from ..examples import Examples
from ..settings import ForcedSplit, Settings
from .finish import finish
from .grow import grow


def split_once(
    examples: Examples, settings: Settings, split: ForcedSplit, column: NDArray[Any]
) -> Tree:
    """Return the split with its leaves, or a lone leaf if it would divide nothing.

    `column` holds the feature's values in all the training rows.
    """
    j, forced = split.feature, (split._replace(feature=0),)
    alone = only_column(examples, j)
    only_as_told = replace(
        settings,
        max_depth=1,
        min_split_size=np.inf,
        directions=settings.directions[j : j + 1],
        forced=forced,
    )
    stump = finish(grow(alone, only_as_told), alone.features, [column], forced)
    tested = np.where(stump.feature < 0, -1, j).astype(np.int32)
    return replace(stump, features=examples.features, feature=tested)


def only_column(examples: Examples, j: int) -> Examples:
    one = slice(j, j + 1)
    return replace(
        examples, features=examples.features[one], columns=examples.columns[one]
    )
