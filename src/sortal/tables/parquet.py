"""Parquet files and folders. They pass through Arrow, which keeps what pandas needs: its index and its categories."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from sortal.errors import InputError
from sortal.progress import track
from sortal.tables.table import Addition, Table

_BATCH_ROWS = 100_000
_KEPT_METADATA = (b"pandas", b"PANDAS_ATTRS", b"geo")  # Spark's and others' list the columns, and would hide ours


def read_parquet(source: Path | BinaryIO, name: str) -> Iterator[Table]:
    """Batches of a file, or of a folder of parts. A subfolder such as `year=2026` gives its rows a column."""
    import pyarrow as pa

    try:
        schema, batches, n_rows = _folder(source) if isinstance(source, Path) else _file(source)
        done = 0
        for batch in track(batches if n_rows else [None], f"Reading {name}", -(-n_rows // _BATCH_ROWS)):
            rows = pa.Table.from_batches([] if batch is None else [batch], schema)
            frame = pl.DataFrame([*_counted_index(schema, n_rows, done, len(rows)), *map(_stored, pl.DataFrame(rows))])
            yield replace(Table.of(name, frame, done + 1), arrow=rows)
            done += len(rows)
    except (pa.ArrowException, OSError, UnicodeError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{name} is a damaged Parquet file. Copy or save it again.") from error


def _file(file: BinaryIO) -> tuple[Any, Iterable[Any], int]:
    from pyarrow.parquet import ParquetFile

    reader = ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    return reader.schema_arrow, reader.iter_batches(_BATCH_ROWS), reader.metadata.num_rows


def _folder(folder: Path) -> tuple[Any, Iterable[Any], int]:
    from pyarrow import dataset, unify_schemas

    parts = dataset.dataset(folder, partitioning="hive")
    schemas = [parts.schema, *(part.physical_schema for part in parts.get_fragments())]  # a later part may add a column
    parts = dataset.dataset(folder, unify_schemas(schemas, promote_options="permissive"), partitioning="hive")
    batches = parts.to_batches(batch_size=_BATCH_ROWS, batch_readahead=1, fragment_readahead=1)
    return parts.schema, batches, parts.count_rows()


def _stored(cells: pl.Series) -> pl.Series:
    """A type of another library, such as pandas' periods, as the plain values that the file has for it."""
    return cells.ext.storage() if isinstance(cells.dtype, pl.BaseExtension) else cells


def _counted_index(schema: Any, n_rows: int, start: int, count: int) -> Iterator[pl.Series]:
    """pandas stores a named index such as 1, 2, 3 only as its bounds."""
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index.get("name") not in (None, *schema.names):
            values = range(index["start"], index["stop"], index["step"])
            if len(values) == n_rows:
                yield pl.Series(str(index["name"]), values[start : start + count], pl.Int64)


def write_parquet(additions: Iterable[Addition], file: BinaryIO) -> None:
    from pyarrow.parquet import ParquetWriter

    with ExitStack() as opened:
        writer = None
        for addition in additions:
            rows = _as_arrow(addition)
            writer = writer or opened.enter_context(ParquetWriter(file, rows.schema, compression="zstd"))
            writer.write_table(rows if rows.schema == writer.schema else rows.cast(writer.schema))


def _as_arrow(addition: Addition) -> Any:
    table, added = addition
    if (rows := table.arrow) is None:
        return table.frame.with_columns(added).to_arrow()
    for name, cells in zip(added.columns, added.to_arrow().columns, strict=True):
        place = rows.schema.get_field_index(name)
        rows = rows.append_column(name, cells) if place < 0 else rows.set_column(place, name, cells)
    metadata = {key: value for key, value in (rows.schema.metadata or {}).items() if key in _KEPT_METADATA}
    if described := rows.schema.pandas_metadata:
        described["columns"] = [column for column in described["columns"] if column["name"] not in added.columns]
        metadata[b"pandas"] = json.dumps(described)
    return rows.replace_schema_metadata(metadata)
