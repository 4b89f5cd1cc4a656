"""Run passes under a progress bar."""

import sys
from typing import Any

from .._extras import import_extra
from .sources.source import Batches, Job, Result

_QUIET_SECONDS = 2  # shorter fits show no bar unless they are asked to


class Progress:
    """One bar, which starts again with each pass."""

    def __init__(self, is_wanted: bool | None) -> None:
        if not (is_wanted is None or isinstance(is_wanted, bool)):
            raise ValueError(
                f"progress must be True, False or None; got {is_wanted!r}."
            )
        self.n_rows: int | None = None
        self._n_passes = 0
        self._is_shown = _is_watched() if is_wanted is None else is_wanted
        self._quiet_seconds = 0 if is_wanted else _QUIET_SECONDS

    def run(self, batches: Batches, job: Job[Result], purpose: str) -> Result:
        self._n_passes += 1
        if not self._is_shown:
            return batches.fold(job, lambda n_rows: None)
        bar: Any = import_extra("tqdm", "parquet").tqdm(
            desc=f"Pass {self._n_passes}, {purpose}",
            total=self.n_rows,
            unit=" rows",
            unit_scale=True,
            leave=False,
            delay=self._quiet_seconds,
        )
        with bar:
            result = batches.fold(job, bar.update)
            elapsed = bar.format_dict["elapsed"]
        self._quiet_seconds = max(self._quiet_seconds - elapsed, 0)
        return result


def _is_watched() -> bool:
    is_notebook = "ipykernel" in sys.modules
    return is_notebook or (sys.stderr is not None and sys.stderr.isatty())
