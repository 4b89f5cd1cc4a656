"""A stored document's checksum, which survives any tool that keeps its JSON values."""

import hashlib
import json
from typing import Any

from .._features.feature import EXACT_INTEGERS
from .respelling import respell_version_1


def checksum(document: dict[str, Any]) -> str:
    """Hash a document, whatever its spacing and the order of its keys."""
    return _digest(document if document["version"] == 1 else _canonical(document))


def verified(document: dict[str, Any]) -> dict[str, Any]:
    """Return a document without its checksum, with its numbers as they were hashed."""
    stored = document.pop("checksum")
    if document["version"] > 1:
        document = _canonical(document)
    if _digest(document) == stored:
        return document
    if document["version"] == 1 and respell_version_1(document, stored, _sorted_text):
        return document
    raise ValueError("its checksum does not match, so it was edited")


def _canonical(data: Any) -> Any:
    """Spell each number one way: as a double, or as an integer where that is exact."""
    if type(data) in (int, float):
        number = float(data)
        is_whole = number.is_integer() and abs(number) < EXACT_INTEGERS
        return int(number) if is_whole else number
    if isinstance(data, list):
        return list(map(_canonical, data))
    if isinstance(data, dict):
        return {key: _canonical(value) for key, value in data.items()}
    return data


def _digest(document: dict[str, Any]) -> str:
    return hashlib.sha256(_sorted_text(document)).hexdigest()


def _sorted_text(data: Any) -> bytes:
    text = json.dumps(data, allow_nan=False, separators=(",", ":"), sort_keys=True)
    return text.encode()
