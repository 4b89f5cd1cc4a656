"""Print results as Markdown."""

import os
import platform
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

Row = Sequence[str]


def print_table(title: str, header: Row, rows: Iterable[Row]) -> None:
    """Print a table row by row, so that a slow benchmark shows its progress."""
    print(f"\n## {title}\n")
    _print_row(header)
    _print_row(["---"] + ["---:"] * (len(header) - 1))
    for row in rows:
        _print_row(row)


def table(
    title: str, header: Row
) -> Callable[[Callable[..., Iterable[Row]]], Callable[..., None]]:
    """Turn a function that yields rows into one that prints them as a table."""
    return lambda rows: lambda *args: print_table(title, header, rows(*args))


def print_environment(packages: Iterable[str]) -> None:
    """Print the machine and the versions of those packages that are installed."""
    versions = [f"Python {platform.python_version()}"]
    for package in packages:
        with suppress(PackageNotFoundError):
            versions.append(f"{package} {version(package)}")
    print(f"Machine: {_processor()}, {os.cpu_count()} cores, {platform.system()}")
    print(f"Versions: {', '.join(versions)}")


def print_not_found(names: Sequence[str]) -> None:
    """Name the peers that are left out."""
    if names:
        print(f"Not found, so left out: {', '.join(names)}")


def figure(value: float) -> str:
    """Round to three significant digits, or to a whole number if that is finer."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    """Give a time in seconds or milliseconds."""
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(seconds * 1e3)} ms"


def against(
    value: float, *, at_least: float | None = None, at_most: float | None = None
) -> Row:
    """Return two cells: the value, and its target with a mark if it is missed."""
    if at_least is not None:
        target, met = f">= {at_least}", value >= at_least
    elif at_most is not None:
        target, met = f"<= {at_most}", value <= at_most
    else:
        target, met = "", True
    return [figure(value), target if met else f"{target} **missed**"]


def _print_row(cells: Row) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _processor() -> str:
    # On Linux, platform.processor() is empty or gives only the architecture.
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
