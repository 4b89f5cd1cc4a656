"""A source that this process reads, a batch at a time."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Any

from .source import Encode, Job, Report, Result


@dataclass(frozen=True)
class Stream:
    read: Callable[[], Iterable[Any]]

    def fold(self, job: Job[Result], report: Report) -> Result:
        def reported() -> Iterator[Any]:
            for batch in self.read():
                yield batch
                report(len(batch))

        return job.run(reported())

    @contextmanager
    def encoded(self, encode: Encode, *, keep: bool) -> Iterator["Stream"]:
        if not keep:
            yield Stream(lambda: map(encode, self.read()))
            return
        # The file has no name, so it goes with the process, however that ends.
        with TemporaryFile() as file:
            yield Stream(_Spool(map(encode, self.read()), file).read)


class _Spool:
    """Batches that are written to a file as they are first read."""

    def __init__(self, batches: Iterator[Any], file: IO[bytes]) -> None:
        self._unread, self._file, self._n_written = batches, file, 0

    def read(self) -> Iterator[Any]:
        self._file.seek(0)
        for _ in range(self._n_written):
            yield pickle.load(self._file)
        for batch in self._unread:
            pickle.dump(batch, self._file, protocol=5)
            self._n_written += 1
            yield batch
