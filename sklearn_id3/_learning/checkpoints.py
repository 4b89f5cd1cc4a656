"""What a long search calls now and then, so that it can be stopped."""

from collections.abc import Callable
from threading import Event

Checkpoint = Callable[[], None]


def let_signals_in() -> None:
    """Do nothing: entering any Python function lets a pending Ctrl-C be raised."""


def stop_if_set(abandoned: Event) -> None:
    """For a pool's threads, which no signal reaches."""
    if abandoned.is_set():
        raise InterruptedError
