"""scikit-learn's own splitters and NumPy's RandomState, as the data that makes them."""

from inspect import signature
from typing import Any

import numpy as np
from sklearn import model_selection

from .soundness import require

SPLITTERS = {
    name: getattr(model_selection, name)
    for name in (
        "GroupKFold",
        "GroupShuffleSplit",
        "KFold",
        "LeaveOneGroupOut",
        "LeaveOneOut",
        "LeavePGroupsOut",
        "LeavePOut",
        "PredefinedSplit",
        "RepeatedKFold",
        "RepeatedStratifiedKFold",
        "ShuffleSplit",
        "StratifiedGroupKFold",
        "StratifiedKFold",
        "StratifiedShuffleSplit",
        "TimeSeriesSplit",
    )
}
_STATE_WORDS = 624


def is_splitter(value: Any) -> bool:
    """Whether this is a standard splitter. A subclass may split otherwise."""
    return SPLITTERS.get(type(value).__name__) is type(value)


def dump_splitter(splitter: Any) -> list[Any]:
    held = dict(vars(splitter))
    if "n_repeats" in held:
        held["n_splits"] = splitter.get_n_splits() // splitter.n_repeats
    names = signature(type(splitter)).parameters
    return [type(splitter).__name__, {name: held[name] for name in names}]


def load_splitter(name: str, arguments: dict[str, Any]) -> Any:
    return SPLITTERS[name](**arguments)


def is_random_state(value: Any) -> bool:
    return (
        type(value) is np.random.RandomState
        and value.get_state(legacy=False)["bit_generator"] == "MT19937"
    )


def dump_random_state(generator: np.random.RandomState) -> list[Any]:
    _, words, *rest = generator.get_state()
    return [np.asarray(words).tolist(), *rest]


def load_random_state(
    words: list[int], position: int, has_normal: int, normal: float
) -> Any:
    # NumPy would read from any position, even one outside its array.
    require(0 <= position <= _STATE_WORDS == len(words), "a RandomState is whole")
    require([type(word) is int for word in words], "a RandomState holds integers")
    generator = np.random.RandomState()
    generator.set_state(
        ("MT19937", np.array(words, np.uint32), position, has_normal, normal)
    )
    return generator
