"""How each SQL engine spells names and values, and how it reads a column."""

import datetime as dt
import re
import string
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from decimal import Decimal
from itertools import count

import numpy as np

from ..portable import UnwritableError, writing

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
# At most 15 digits, which float64 holds exactly as an integer.
_SHORT_DECIMAL = re.compile(r"(?=.{,16}$)(-?\d+)\.(\d+)")
_EPOCH = dt.datetime(1970, 1, 1)


class Dialect(ABC):
    """Standard SQL, which the engines depart from. Times come as microseconds."""

    title: str
    integers: range = range(-(10**38) + 1, 10**38)
    mixes_types = False
    """Whether one column can hold both text and numbers."""
    name_clash = "differ only in case"

    def writing(self, subject: str, remedy: str) -> AbstractContextManager[None]:
        return writing(subject, f"{self.title}'s SQL", remedy)

    def name(self, name: str) -> str:
        if not name or "\0" in name:
            raise UnwritableError("a name that is empty or has a NUL character")
        return _quoted(name, '"')

    def name_key(self, name: str) -> str:
        """Return what two names share if the engine takes them for one."""
        return name.translate(_ASCII_LOWER)

    @abstractmethod
    def text(self, text: str) -> str: ...

    @abstractmethod
    def double(self, number: float) -> str:
        """Write a constant that the engine reads as exactly this float64."""

    def boolean(self, truth: bool) -> str:
        return "TRUE" if truth else "FALSE"

    def datetime(self, microseconds: int, zoned: bool) -> str:
        moment = _moment_text(microseconds)
        return f"TIMESTAMPTZ '{moment}+00:00'" if zoned else f"TIMESTAMP '{moment}'"

    def duration(self, microseconds: int) -> str:
        return f"INTERVAL '{_clock_text(microseconds)}' HOUR TO SECOND"

    def read_text(self, column: str, texts: Sequence[str]) -> str:
        """Return the operand for comparing a column with these texts.

        If a loader has given the column another type, such as BOOLEAN for yes and no,
        the engine then reads the texts as that type too, or says that it cannot.
        """
        return column

    def read_double(self, column: str, seen: Sequence[float]) -> str:
        """Return the column as a float64. `seen` are some of its training values."""
        # Otherwise the threshold might be rounded to the column's type.
        return f"CAST({column} AS DOUBLE)"

    def read_datetime(self, column: str, zoned: bool) -> str:
        return column

    def read_duration(self, column: str) -> str:
        return column

    def nan_to_null(self, double: str) -> str:
        return f"NULLIF({double}, 'NaN')"

    def is_in(self, operand: str, constants: list[str]) -> str:
        return f"{operand} IN ({', '.join(constants)})"


class SQLite(Dialect):
    title = "SQLite"
    integers = range(-(2**63), 2**63)
    mixes_types = True

    def name(self, name: str) -> str:
        if "\0" in name:
            raise UnwritableError("a name that has a NUL character")
        # In double quotes, the name of an absent column would be read as a string.
        return _quoted(name, "`")

    def text(self, text: str) -> str:
        return _text_with_nul(text, "char(0)")

    def double(self, number: float) -> str:
        # SQLite misreads some decimals by one bit, but its arithmetic is exact.
        if short := _SHORT_DECIMAL.fullmatch(repr(number)):
            if Decimal(short[0]) == Decimal.from_float(number):
                return short[0]
            return f"({int(short[1] + short[2])} / {10 ** len(short[2])}.0)"
        numerator, denominator = number.as_integer_ratio()
        twos = max(numerator.bit_length() - 53, 0)
        steps = [f" * {factor}" for factor in _powers_of_two(twos)]
        steps += [f" / {f}" for f in _powers_of_two(denominator.bit_length() - 1)]
        return f"(1.0 * {numerator >> twos}{''.join(steps)})"

    def boolean(self, truth: bool) -> str:
        # TRUE would name a column, if one were called so.
        return str(int(truth))

    def datetime(self, microseconds: int, zoned: bool) -> str:
        return str(microseconds)

    def duration(self, microseconds: int) -> str:
        return str(microseconds)

    def read_double(self, column: str, seen: Sequence[float]) -> str:
        return f"CAST({column} AS REAL)"

    def read_datetime(self, column: str, zoned: bool) -> str:
        # The date functions round to milliseconds, so the fraction is read apart.
        whole = f"substr({column}, 1, 19)"
        if zoned:
            whole += f" || ltrim(substr({column}, 20), '.0123456789')"
        fraction = f"CAST(round(('0' || substr({column}, 20, 7)) * 1e6) AS INTEGER)"
        return f"(strftime('%s', {whole}) * 1000000 + {fraction})"

    def nan_to_null(self, double: str) -> str:
        return double  # SQLite stores NaN as NULL


class DuckDB(Dialect):
    title = "DuckDB"
    _FRACTION = re.compile(r"\s*[-+]?(\d*\.\d*[1-9]\d*([eE].*)?|[\d.]+[eE]-\d+)\s*")
    _DIGITS = re.compile(r"'-?\d+'")

    def text(self, text: str) -> str:
        return _text_with_nul(text, "chr(0)")

    def double(self, number: float) -> str:
        # Without an exponent it would be a DECIMAL.
        return repr(number) if "e" in repr(number) else f"{number!r}e0"

    def duration(self, microseconds: int) -> str:
        return str(microseconds)

    def read_text(self, column: str, texts: Sequence[str]) -> str:
        # An integer 8 would equal '7.5'. This function takes nothing but text.
        has_fraction = any(map(self._FRACTION.fullmatch, texts))
        return f"ltrim({column}, '')" if has_fraction else column

    def read_duration(self, column: str) -> str:
        return f"epoch_us({column})"

    def is_in(self, operand: str, constants: list[str]) -> str:
        # Only IN matches digits with a column that a loader has made integer.
        if len(constants) < 5 or all(map(self._DIGITS.fullmatch, constants)):
            return super().is_in(operand, constants)
        # DuckDB 1.2 plans a longer IN as a join, and a tree may need hundreds.
        return f"list_contains([{', '.join(constants)}], {operand})"


class Postgres(Dialect):
    title = "PostgreSQL"
    name_clash = "share their first 63 bytes"
    # psycopg takes % for a placeholder even inside quotes, and a backslash in plain
    # quotes depends on a server setting.
    _ESCAPED = re.compile(r"[\\%]")
    _TRUTH = re.compile("y|yes|t|true|on|1|n|no|f|false|off|0", re.IGNORECASE)

    def name(self, name: str) -> str:
        quoted = super().name(name)
        if "%" not in name:
            return quoted
        return "U&" + self._ESCAPED.sub(lambda m: rf"\{ord(m[0]):04x}", quoted)

    def name_key(self, name: str) -> str:
        return name.encode(errors="replace")[:63].decode(errors="ignore")

    def text(self, text: str) -> str:
        if "\0" in text:
            raise UnwritableError(f"text with a NUL character, such as {text!r}")
        escaped = self._ESCAPED.sub(_unicode_escape, text)
        return ("" if escaped == text else "E") + _quoted(escaped, "'")

    def double(self, number: float) -> str:
        return f"{number!r}::float8"

    def read_text(self, column: str, texts: Sequence[str]) -> str:
        # The cast would strip char(n)'s padding, and spell a boolean in its own way.
        if any(t.endswith(" ") for t in texts) or all(
            map(self._TRUTH.fullmatch, texts)
        ):
            return column
        # An enumeration refuses to be compared with a value that it lacks.
        return f"CAST({column} AS TEXT)"

    def read_double(self, column: str, seen: Sequence[float]) -> str:
        widened = f"CAST({column} AS float8)"
        if not _are_printed_float32(seen):
            return widened
        # A client reads the real 0.2 as 0.2, where a cast gives 0.200000003.
        is_real = f"pg_typeof({column}) = 'real'::regtype"
        return f"CASE WHEN {is_real} THEN {column}::text::float8 ELSE {widened} END"


class Spark(Dialect):
    title = "Spark"
    # Spark substitutes ${variables} before it parses, inside quotes too.
    _ESCAPED = re.compile(r"[\\'\x00-\x1f]|\$(?=\{)")

    def name(self, name: str) -> str:
        quoted = _quoted(name, "`")
        return f"IDENTIFIER({self.text(quoted)})" if "${" in name else quoted

    def name_key(self, name: str) -> str:
        return name.lower()

    def text(self, text: str) -> str:
        return f"'{self._ESCAPED.sub(_unicode_escape, text)}'"

    def double(self, number: float) -> str:
        return f"{number!r}D"

    def datetime(self, microseconds: int, zoned: bool) -> str:
        moment = _moment_text(microseconds)
        return f"TIMESTAMP_LTZ '{moment}Z'" if zoned else f"TIMESTAMP_NTZ '{moment}'"

    def read_datetime(self, column: str, zoned: bool) -> str:
        # Spark loads naive times as TIMESTAMP, in its own zone; this undoes that.
        return column if zoned else f"CAST({column} AS TIMESTAMP_NTZ)"

    def nan_to_null(self, double: str) -> str:
        return f"nanvl({double}, NULL)"


DIALECTS: dict[str, Dialect] = {
    "sqlite": SQLite(),
    "duckdb": DuckDB(),
    "postgres": Postgres(),
    "spark": Spark(),
}


def _are_printed_float32(numbers: Sequence[float]) -> bool:
    """Say whether float32 values print as these numbers, without being them."""
    with np.errstate(over="ignore"):
        singles = np.array(numbers, np.float32)
    printed = singles.astype(str).astype(float)
    return np.array_equal(printed, numbers) and not np.array_equal(singles, printed)


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, quote * 2) + quote


def _unicode_escape(match: re.Match[str]) -> str:
    return rf"\u{ord(match[0]):04x}"


def _text_with_nul(text: str, nul: str) -> str:
    """Quote text. A NUL would end the statement, so another character stands in."""
    if "\0" not in text:
        return _quoted(text, "'")
    stand_in = next(c for c in map(chr, count(ord("␀"))) if c not in text)
    quoted = _quoted(text.replace("\0", stand_in), "'")
    return f"replace({quoted}, '{stand_in}', {nul})"


def _powers_of_two(exponent: int) -> Iterator[int]:
    """Yield 64-bit integers whose product is ``2**exponent``."""
    for done in range(0, exponent, 62):
        yield 2 ** min(exponent - done, 62)


def _moment_text(microseconds: int) -> str:
    try:
        return str(_EPOCH + dt.timedelta(microseconds=microseconds))
    except OverflowError:
        raise UnwritableError("a date outside the years 1 to 9999") from None


def _clock_text(microseconds: int) -> str:
    seconds, fraction = divmod(abs(microseconds), 1_000_000)
    sign = "-" if microseconds < 0 else ""
    clock = f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{sign}{clock}.{fraction:06}"
