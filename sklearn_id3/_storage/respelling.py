"""Find the spelling of its numbers that a version 1 document was hashed in.

That version's checksum tells ``14.0`` from ``14`` and ``-0.0`` from ``0.0``, which
other JSON tools do not. The format fixes most spellings, and the rest are searched.
Only the very text that was hashed can match, so the search lets no edit through.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import reduce
from itertools import chain, combinations, islice
from operator import xor
from typing import Any
from uuid import uuid4

from .._features.feature import EXACT_INTEGERS

Place = tuple[Any, Any]  # a list or a dictionary, and a key in it
Doubt = list[tuple[Place, Any]]  # numbers that change together, and what they may be

_REAL_PARAMETERS = (
    "smoothing",
    "ccp_alpha",
    "min_gain",
    "impurity_threshold",
    "min_weight_fraction_leaf",
)
# The search ends when it has hashed so many bytes, but not before the fewest tries.
_ALL_BYTES, _PARAMETER_BYTES, _FEWEST_TRIES = 2**28, 2**20, 16


def respell_version_1(
    document: dict[str, Any], checksum: Any, as_text: Callable[[Any], bytes]
) -> bool:
    """Respell a document in place; return whether it then has this checksum."""
    for holder, key in _whole_numbers([(document, key) for key in document]):
        if type(number := holder[key]) is float and repr(number) != "-0.0":
            holder[key] = int(Decimal(repr(number)))
    model, parameters = document["model"], document["parameters"]
    _restore_floats(model)

    # The parameters follow the model in the text, so each model is hashed once.
    head = {key: value for key, value in document.items() if key < "parameters"}
    tail = {key: value for key, value in document.items() if key not in head}
    heads = _Spellings(head, _model_doubts(model), as_text)
    tails = _Spellings(tail, _parameter_doubts(parameters), as_text)
    endings = [
        (b"," + text[1:], changed)
        for text, changed in tails.tries(_PARAMETER_BYTES // tails.size)
    ]
    bytes_per_head = heads.size + tails.size * len(endings)
    for text, changed_in_head in heads.tries(_ALL_BYTES // bytes_per_head):
        beginning = hashlib.sha256(text[:-1])
        for ending, changed_in_tail in endings:
            whole = beginning.copy()
            whole.update(ending)
            if whole.hexdigest() == checksum:
                heads.adopt(changed_in_head)
                tails.adopt(changed_in_tail)
                return True
    return False


class _Spellings:
    """Some data's text, cut at each number in doubt so that a try only joins pieces."""

    def __init__(
        self, data: Any, doubts: list[Doubt], as_text: Callable[[Any], bytes]
    ) -> None:
        mark = uuid4().hex
        self._others: dict[bytes, tuple[Place, Any]] = {}
        guesses: dict[bytes, Any] = {}
        self._doubts: list[set[bytes]] = []
        for doubt in filter(None, doubts):
            self._doubts.append(set())
            for (holder, key), other in doubt:
                name = f"{id(holder)}/{key}".encode()
                guesses.setdefault(name, holder[key])
                self._others[name] = (holder, key), other
                self._doubts[-1].add(name)
                holder[key] = mark + name.decode()
        self._pieces = re.split(f'"{mark}(.*?)"'.encode(), as_text(data))
        self._at = {self._pieces[i]: i for i in range(1, len(self._pieces), 2)}
        for name, ((holder, key), _) in self._others.items():
            holder[key] = guesses[name]
            self._pieces[self._at[name]] = repr(guesses[name]).encode()
        self.size = sum(map(len, self._pieces))

    def tries(self, n_tries: int) -> Iterator[tuple[bytes, set[bytes]]]:
        """Yield texts with ever more doubts changed, and the numbers that changed."""
        counts = range(len(self._doubts) + 1)
        choices = chain.from_iterable(combinations(self._doubts, n) for n in counts)
        for doubts in islice(choices, max(n_tries, _FEWEST_TRIES)):
            changed: set[bytes] = reduce(xor, doubts, set())
            pieces = self._pieces.copy()
            for name in changed:
                pieces[self._at[name]] = repr(self._others[name][1]).encode()
            yield b"".join(pieces), changed

    def adopt(self, changed: set[bytes]) -> None:
        for (holder, key), other in map(self._others.__getitem__, changed):
            holder[key] = other


def _restore_floats(model: dict[str, Any]) -> None:
    places = [(model["nodes"], key) for key in ("weight", "n_samples", "impurity")]
    places += [(model["cuts"], key) for key in ("threshold", "below", "above")]
    places += [(model["class_weights"], "weight"), (model, "estimates")]
    if "error_rates" in model:
        places.append((model, "error_rates"))
    if model["classes"] and "float" in model["classes"]["dtype"]:
        places.append((model["classes"], "labels"))
    _make_floats(places)


def _parameter_doubts(parameters: dict[str, Any]) -> list[Doubt]:
    if parameters.get("min_samples_split") == 1:
        parameters["min_samples_split"] = 1.0
    reals = [(parameters, name) for name in _REAL_PARAMETERS if name in parameters]
    class_weight = parameters.get("class_weight")
    pairs = class_weight["value"] if isinstance(class_weight, dict) else []
    weights = [(pair, 1) for pair in pairs]
    _make_floats(reals + weights)
    doubts = [_float_or_int(weights)] if len(weights) > 1 else []
    doubts.append(_float_or_int([(pair, 0) for pair in pairs]))
    if "categorical_features" in parameters:
        doubts.append(_float_or_int([(parameters, "categorical_features")]))
    return doubts + [_float_or_int([place]) for place in reals + weights]


def _model_doubts(model: dict[str, Any]) -> list[Doubt]:
    doubts = _zero_doubts(model)
    doubts.append(_float_or_int([(feature, "name") for feature in model["features"]]))
    if model["classes"] and model["classes"]["dtype"] == "object":
        doubts.append(_float_or_int([(model["classes"], "labels")]))
    for feature in model["features"]:
        doubts += _category_doubts(feature["categories"])
    return doubts


def _zero_doubts(model: dict[str, Any]) -> list[Doubt]:
    """Sorting put -0.0 first, so it is `above` every cut of its column that 0 is."""
    cuts = model["cuts"]
    if "-0.0" in map(repr, chain(cuts["above"], cuts["below"])):
        return []  # the tool has kept the signs
    if sum(map(abs, cuts["per_node"])) != len(cuts["above"]):
        return []
    owners = zip(model["nodes"]["feature"], cuts["per_node"], strict=True)
    columns = [column for column, n_cuts in owners for _ in range(n_cuts)]
    above: dict[int, Doubt] = defaultdict(list)
    for i, column in enumerate(columns):
        if cuts["above"][i] == 0:
            above[column].append(((cuts["above"], i), -0.0))
    below = [((cuts["below"], i), -0.0) for i, x in enumerate(cuts["below"]) if x == 0]
    everywhere = list(chain.from_iterable(above.values())) if len(above) > 1 else []
    return [everywhere, below, *above.values()]


def _category_doubts(categories: list[Any]) -> list[Doubt]:
    """Whole categories are integers, but not those inside intervals and tuples."""
    ends: list[Place] = []
    by_position: dict[int, list[Place]] = defaultdict(list)
    once_floats: Doubt = []
    for i, category in enumerate(categories):
        if type(category) is int and abs(category) > EXACT_INTEGERS:
            once_floats.append(((categories, i), int(float(category))))
        elif isinstance(category, dict) and category["type"] == "interval":
            ends += [(category["value"], 0), (category["value"], 1)]
        elif isinstance(category, dict) and category["type"] == "tuple":
            for position in range(len(category["value"])):
                by_position[position].append((category["value"], position))
    if any(type(holder[key]) is not int for holder, key in ends):
        _make_floats(ends)
    return [once_floats, *map(_float_or_int, [ends, *by_position.values()])]


def _float_or_int(places: list[Place]) -> Doubt:
    return [
        ((holder, key), (float if type(holder[key]) is int else int)(holder[key]))
        for holder, key in _whole_numbers(places, False)
    ]


def _make_floats(places: list[Place]) -> None:
    for holder, key in _whole_numbers(places, False):
        holder[key] = float(holder[key])


def _whole_numbers(places: list[Place], with_counts: bool = True) -> Iterator[Place]:
    """Find the whole numbers at or inside these places, with those that count time."""
    places = list(places)
    while places:
        holder, key = places.pop()
        data = holder[key]
        if type(data) is int or (type(data) is float and data.is_integer()):
            yield holder, key
        elif isinstance(data, list):
            places += [(data, i) for i in range(len(data))]
        elif isinstance(data, dict) and (
            with_counts or data.get("type") not in ("duration", "period")
        ):
            places += [(data, name) for name in data]
