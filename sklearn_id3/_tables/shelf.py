"""A temporary file of objects."""

import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Any


@dataclass(frozen=True)
class Shelf:
    """Without a file, an object is its own ticket and so stays in memory."""

    file: IO[bytes] | None = None

    def put(self, item: Any) -> Any:
        """Return a ticket for `get`."""
        if self.file is None:
            return item
        ticket = self.file.seek(0, os.SEEK_END)
        pickle.dump(item, self.file, protocol=5)
        return ticket

    def get(self, ticket: Any) -> Any:
        if self.file is None:
            return ticket
        self.file.seek(ticket)
        return pickle.load(self.file)


@contextmanager
def open_shelf(on_disk: bool = True) -> Iterator[Shelf]:
    if not on_disk:
        yield Shelf()
        return
    # The file has no name, so it goes with the process, however that ends.
    with TemporaryFile() as file:
        yield Shelf(file)
