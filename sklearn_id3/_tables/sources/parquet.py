"""Parquet files, and pyarrow's datasets."""

import glob
import os
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from ..reading.arrow import WAS_PLAIN, agreed_type
from .source import batch_rows
from .stream import Stream

# Without a buffer, a column's whole row group is read at once.
# But older versions' buffer fails on some files (Arrow's GH-43949 and GH-48311).
_BUFFER_BYTES = 2**16 if int(pa.__version__.partition(".")[0]) >= 23 else 0
_TEXT = (pa.string(), pa.large_string())


class ArrowDataset:
    """A dataset as its owner set it up, with any schema and filter."""

    def __init__(self, dataset: Any) -> None:
        self._dataset = dataset
        self._schemas = _file_schemas(dataset)
        self.names = _without_row_labels(dataset.schema)

    def select(self, names: Sequence[Hashable]) -> Stream:
        self._check_files(names)
        return Stream(lambda: self._read(list(names)))

    def _read(self, names: list[Any]) -> Iterator[Any]:
        dataset = self._dataset
        options = {
            "columns": {name: ds.field(name) for name in names},
            "batch_size": batch_rows(len(names)),
            "batch_readahead": 0,
            "fragment_readahead": 0,
            "use_threads": False,
        }
        if isinstance(getattr(dataset, "format", None), ds.ParquetFileFormat):
            options["fragment_scan_options"] = ds.ParquetFragmentScanOptions(
                pre_buffer=False,
                use_buffered_stream=_BUFFER_BYTES > 0,
                buffer_size=_BUFFER_BYTES or 1,
            )
        try:
            fragments = dataset.get_fragments()
        except ValueError:  # a filtered dataset does not tell them
            yield from dataset.to_batches(**options)
            return
        # A scan runs far ahead of its reader, so each is kept to one row group.
        for fragment in fragments:
            is_parquet = isinstance(fragment, ds.ParquetFileFragment)
            for part in fragment.split_by_row_group() if is_parquet else [fragment]:
                yield from part.to_batches(schema=dataset.schema, **options)

    def _check_files(self, names: Sequence[Hashable]) -> None:
        """Refuse what a scan would hide: it casts types, and fills in gaps."""
        types: dict[Hashable, tuple[Any, str]] = {}
        lacking: dict[Hashable, str] = {}
        for path, schema in self._schemas.items():
            own = dict(zip(schema.names, schema.types, strict=True))
            for name in names:
                if name not in own:
                    lacking[name] = path
                    continue
                known, where = types.get(name, (pa.null(), path))
                agreed = agreed_type(name, known, own[name], (where, path))
                types[name] = agreed, where if agreed == known else path
        # A column that no file holds comes from the folders' names.
        for name in (name for name in lacking if name in types):
            raise ValueError(
                f"Column {name!r} is in {types[name][1]}, but not in {lacking[name]}. "
                "Add it there, or leave it out of columns=."
            )


class ParquetFiles(ArrowDataset):
    """A file, a folder or a glob. Each file is read in its own types."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        try:
            super().__init__(_open(os.path.expanduser(path)))
        except pa.ArrowInvalid as error:
            raise ValueError(
                f"{error} Name just the Parquet files with a glob, or pass other "
                "formats as a pyarrow dataset."
            ) from None
        # A dataset knows only its first file's columns.
        known = set(self.names)
        schemas = self._schemas.values()
        later = (n for s in schemas for n in _without_row_labels(s) if n not in known)
        self.names += dict.fromkeys(later)

    def _read(self, names: list[Any]) -> Iterator[Any]:
        dataset = self._dataset
        for fragment in dataset.get_fragments():
            keys = ds.get_partition_keys(fragment.partition_expression)
            with dataset.filesystem.open_input_file(fragment.path) as file:
                stored = self._schemas[fragment.path]
                plain = [f.name for f in stored if f.type in _TEXT and f.name in names]
                for batch in _read_file(file, names, plain):
                    own = dict(zip(batch.schema.names, batch.columns, strict=True))
                    for name in (name for name in names if name not in own):
                        key = pa.scalar(keys.get(name), dataset.schema.field(name).type)
                        own[name] = pa.repeat(key, len(batch))
                    fields = [
                        pa.field(
                            n, own[n].type, metadata=WAS_PLAIN if n in plain else None
                        )
                        for n in names
                    ]
                    yield pa.record_batch(
                        [own[n] for n in names], schema=pa.schema(fields)
                    )


def _file_schemas(dataset: Any) -> dict[str, Any]:
    paths = dataset.files if isinstance(dataset, ds.FileSystemDataset) else []
    return {path: dataset.format.inspect(path, dataset.filesystem) for path in paths}


def _without_row_labels(schema: Any) -> list[Hashable]:
    row_labels = (schema.pandas_metadata or {}).get("index_columns", [])
    return [name for name in schema.names if name not in row_labels]


def _read_file(file: Any, names: list[Any], as_codes: list[str]) -> Iterator[Any]:
    """Parquet stores most text as codes, which are far quicker to keep as they are."""
    reader = pq.ParquetFile(
        file, read_dictionary=as_codes, buffer_size=_BUFFER_BYTES, pre_buffer=False
    )
    stored = set(reader.schema_arrow.names)
    held = [name for name in names if name in stored]
    # One reader for many row groups would hold on to what it has read.
    for group in range(reader.num_row_groups):
        yield from reader.iter_batches(
            batch_rows(len(names)), [group], held, use_threads=False
        )


def _open(path: str) -> Any:
    files: str | list[str] = path
    if "://" not in path and not Path(path).exists():
        files = sorted(filter(os.path.isfile, glob.glob(path, recursive=True)))
        if not files:
            raise FileNotFoundError(
                f"No file or folder is at {path!r}, and no file matches it. Check the "
                "path."
            )
    dataset = ds.dataset(files, format="parquet", partitioning="hive")
    if not dataset.files:
        raise ValueError(f"The source is empty: {path!r} has no files. Check the path.")
    return dataset
