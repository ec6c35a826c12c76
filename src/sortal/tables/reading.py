"""Any input as a `Table`, whole or in batches."""

import io
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import polars as pl

from sortal.errors import InputError
from sortal.files import StrPath
from sortal.forks import check_polars
from sortal.progress import track
from sortal.tables.delimited import find_layout, read_delimited, read_lines
from sortal.tables.folders import read_folder
from sortal.tables.header import name_key
from sortal.tables.json_lines import array_as_lines, read_json_lines
from sortal.tables.streams import Utf8Blocks, is_standard_input, name_of, note_guess, open_bytes, suffix_of
from sortal.tables.table import Reading, Table

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_SEPARATORS = {".csv": ",;\t|", ".tsv": "\t,;|", ".tab": "\t,;|", ".txt": "\t"}
_FORMATS = "CSV, TSV, XLSX, JSON Lines, Parquet or plain text"
_PARQUET_ROWS = 100_000


def read_table(path: StrPath, reading: Reading | None = None, *, expected: Collection[str] = ()) -> Table:
    """All the rows of a file, of a folder, or of standard input for "-".

    `expected` are column names that help to find the header and the sheet; by default, those of the text columns.
    """
    batches = list(read_batches(path, reading, expected=expected, limited=True))
    lines = [batch.lines for batch in batches if batch.lines is not None]
    return replace(
        batches[0],
        frame=pl.concat(batch.frame for batch in batches),
        row_numbers=np.concatenate([batch.row_numbers for batch in batches]),
        lines=pl.concat(lines) if lines else None,
    )


def read_batches(
    path: StrPath, reading: Reading | None = None, *, expected: Collection[str] = (), limited: bool = False
) -> Iterator[Table]:
    """`read_table` in one or more batches with the same columns, so that memory does not grow with the file."""
    reading, name = reading or Reading(), name_of(path)
    check_polars(f"read {name}")
    keys = {name_key(column) for column in expected or reading.text or ["text"]}
    if not is_standard_input(path) and Path(path).is_dir():
        yield from read_folder(Path(path), reading.encoding)
        return
    with open_bytes(path, limited=limited) as stream:
        start = stream.peek(8)
        if start.startswith(b"PK\x03\x04"):
            from sortal.tables.workbook import read_workbook

            yield read_workbook(stream.read(), name, reading.sheet, keys)
        elif re.match(rb"PAR1[\x00-\x08\x0e-\x1f]", start):
            yield from _read_parquet(stream, name)
        elif start.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(f"{name} is an old .xls workbook, or has a password. Save it as a plain .xlsx or CSV.")
        elif start and suffix_of(path) in (".xlsx", ".parquet"):
            raise InputError(f"{name} is damaged, or is not the kind of file that its name says. Save it again.")
        else:
            blocks = Utf8Blocks(stream, name, reading.encoding)
            yield from _read_text(blocks, name, suffix_of(path), keys)
            note_guess(blocks, name, reading.encoding)


def _read_text(blocks: Utf8Blocks, name: str, suffix: str, expected: Collection[str]) -> Iterator[Table]:
    rest = iter(track(blocks, f"Reading {name}", blocks.count))
    start = next(rest, b"")
    if not start.strip():
        raise InputError(f"{name} is empty.")
    if start.startswith(b"%PDF") or start.count(0, 0, 4096) > max(4, min(len(start), 4096) // 4):
        raise InputError(f"{name} is not {_FORMATS}. If it is UTF-16 without a mark, give --encoding utf-16-le.")
    if suffix in _JSON_SUFFIXES or (suffix not in _SEPARATORS and re.match(rb'\s*(\[\s*)?\{\s*"', start)):
        whole = chain([start], rest)
        return read_json_lines([array_as_lines(whole, name)] if re.match(rb"\s*\[", start) else whole, name)
    layout = find_layout(start, _SEPARATORS.get(suffix, _SEPARATORS[".csv"]), expected)
    if suffix == ".txt":  # Excel saves tables under this suffix too
        is_table = layout.has_expected_name and len(layout.header) > 1
    else:
        is_table = suffix in _SEPARATORS or layout.looks_like_table
    if is_table:
        return read_delimited(start, rest, layout, name, blocks.is_plain)
    return read_lines(chain([start], rest), name)


def _read_parquet(stream: io.BufferedReader, name: str) -> Iterator[Table]:
    with ExitStack() as opened:
        file: Any = stream
        if not stream.seekable():  # the index is at the end
            shutil.copyfileobj(stream, file := opened.enter_context(TemporaryFile()))
            file.seek(0)
        try:
            scan = pl.scan_parquet(file)
            starts = range(0, max(scan.select(pl.len()).collect().item(), 1), _PARQUET_ROWS)
            for start in track(starts, f"Reading {name}", len(starts)):  # polars' own batches read far ahead
                yield Table.of(name, scan.slice(start, _PARQUET_ROWS).collect(), start + 1)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise InputError(f"{name} is a damaged Parquet file. Copy or save it again.") from error
