"""What SQL and ONNX both ask of a value before it leaves Python, and their refusal."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

_FAMILIES = {str: "text", bool: "boolean", int: "numeric", float: "numeric"}


class UnwritableError(ValueError):
    """A name or value cannot be written. The message, a noun phrase, says which."""


@contextmanager
def writing(subject: str, language: str, remedy: str) -> Iterator[None]:
    """Turn an `UnwritableError` into an error that says where, and what to do."""
    try:
        yield
    except UnwritableError as error:
        raise ValueError(
            f"Cannot write {subject} in {language}, because of {error}. {remedy}, and "
            "fit again."
        ) from None


def spellings(category: Any) -> list[Any]:
    """Return the forms in which other systems may hold a category.

    An interval is text. pandas writes ``(0, 9]`` as ``(0.0, 9.0]`` if the column has
    a gap, so both count.
    """
    if not isinstance(category, pd.Interval):
        return [category]
    texts = [str(category)]
    if isinstance(category.left, Real):
        ends = float(category.left), float(category.right)
        texts.append(str(pd.Interval(*ends, category.closed)))
    return list(dict.fromkeys(texts))


def families(values: Iterable[Any]) -> dict[str, Any]:
    """Return the kinds of type that these values need, with an example of each."""
    return {_family(value): value for value in values}


def mixed_types(examples: dict[str, Any]) -> UnwritableError:
    mixed = " and ".join(map(repr, examples.values()))
    return UnwritableError(f"values of different types, such as {mixed}")


def microseconds(time: pd.Timestamp | pd.Timedelta) -> int:
    """Return a duration's microseconds, or a moment's since 1970."""
    rounded = time.asm8.astype(time.asm8.dtype.kind + "8[us]")
    if rounded != time.asm8:
        raise UnwritableError(f"a time finer than microseconds, such as {time}")
    return int(rounded.astype(np.int64))


def check_unicode(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise UnwritableError(f"{text!r}, which is not valid Unicode") from None
    return text


def _family(value: Any) -> str:
    if isinstance(value, pd.Interval):
        return "interval"
    if isinstance(value, pd.Timestamp):
        return "datetime" if value.tz is None else "zoned datetime"
    if isinstance(value, pd.Timedelta):
        return "duration"
    if type(value) not in _FAMILIES:
        raise UnwritableError(f"{value!r}, of type {type(value).__name__}")
    return _FAMILIES[type(value)]
