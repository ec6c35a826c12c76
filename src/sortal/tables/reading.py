"""Any input as a `Table`, whole or in batches."""

import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

import numpy as np
import polars as pl

from sortal.errors import InputError
from sortal.files import StrPath
from sortal.forks import check_polars
from sortal.progress import log, track
from sortal.tables.archives import open_member, table_member
from sortal.tables.delimited import read_delimited, read_labelled_lines, read_lines
from sortal.tables.folders import read_folder, table_parts
from sortal.tables.formats import FORMATS, is_binary, refusal, refuse_foreign
from sortal.tables.header import Hints, header_rows, name_key
from sortal.tables.json_documents import document_as_lines, is_json_lines
from sortal.tables.json_lines import read_json_lines
from sortal.tables.layout import find_layout
from sortal.tables.parquet import read_parquet
from sortal.tables.streams import (
    Utf8Blocks,
    check_unpacked_size,
    is_standard_input,
    name_of,
    note_guess,
    open_bytes,
    seekable,
    suffix_of,
)
from sortal.tables.table import Reading, Table

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_SEPARATORS = {".csv": ",;\t|", ".tsv": "\t,;|", ".tab": "\t,;|", ".txt": "\t"}
_PARQUET = rb"PAR1[\x00-\x08\x0e-\x1f]"
_WEB_PAGE = rb"(?is)\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+<(!doctype html|html|head|meta|body|style|table)\b"


def read_table(path: StrPath, reading: Reading | None = None, *, expected: Collection[str] = ()) -> Table:
    """All the rows of a file, of a folder, or of standard input for "-".

    `expected` are column names that help to find the header and the sheet; by default, those of the text columns.
    Give them for a kind of file that always has a header.
    """
    first, *_ = batches = list(read_batches(path, reading, expected=expected, limited=True))
    if expected and first.part and "--sheet" in first.part:
        log.info(f"Read {first.name}, {first.part.partition(';')[0]}.")
    return joined(batches)


def joined(batches: list[Table]) -> Table:
    first = batches[0]
    if len(batches) == 1:
        return first
    arrow = None
    if first.arrow is not None:
        from pyarrow import concat_tables

        arrow = concat_tables(batch.arrow for batch in batches)
    return replace(
        first,
        frame=pl.concat((batch.frame for batch in batches), how="vertical_relaxed"),
        row_numbers=np.concatenate([batch.row_numbers for batch in batches]),
        lines=None if first.lines is None else pl.concat([batch.lines for batch in batches if batch.lines is not None]),
        arrow=arrow,
    )


def read_batches(
    path: StrPath, reading: Reading | None = None, *, expected: Collection[str] = (), limited: bool = False
) -> Iterator[Table]:
    """`read_table` in one or more batches with the same columns, so that memory does not grow with the file."""
    reading, name = reading or Reading(), name_of(path)
    check_polars(f"read {name}")
    keys = {name_key(column) for column in expected or reading.text or ["text"]}
    reader = _Reader(name, reading, Hints(keys, header_rows(reading.header), bool(expected)), limited)
    if not is_standard_input(path) and Path(path).is_dir():
        yield from reader.folder(Path(path))
    else:
        with open_bytes(path, limited=limited) as stream:
            yield from reader.file(stream, suffix_of(path))


@dataclass(frozen=True)
class _Reader:
    """Tells a format by its content, and by its suffix only where the content leaves a choice."""

    name: str
    reading: Reading
    hints: Hints
    limited: bool

    def folder(self, folder: Path) -> Iterator[Table]:
        if not (parts := table_parts(folder)):
            return read_folder(folder, self.reading.encoding)
        with parts[0].open("rb") as first:
            is_parquet = re.match(_PARQUET, first.read(5))
        if is_parquet:
            return read_parquet(folder, self.name)
        if all(
            suffix_of(part) in _JSON_SUFFIXES and part.name.startswith("part-") and part.parent == folder
            for part in parts
        ):
            return read_json_lines(
                self._joined(parts), self.name
            )  # each part leaves out the keys that it has no use for
        return self._parts(folder, parts)

    def _joined(self, parts: list[Path]) -> Iterator[bytes]:
        for part in parts:
            with open_bytes(part, limited=self.limited) as stream:
                yield from chain(Utf8Blocks(stream, str(part), self.reading.encoding), [b"\n"])

    def _parts(self, folder: Path, parts: list[Path]) -> Iterator[Table]:
        columns = None
        for part in parts:
            with open_bytes(part, limited=self.limited) as stream:
                for table in replace(self, name=str(part)).file(stream, suffix_of(part)):
                    if table.frame.columns != (columns := columns or table.frame.columns):
                        raise InputError(f"{part} has other columns than {parts[0]}. Sort each file by itself.")
                    frame = pl.DataFrame([table.cells(column) for column in columns])
                    pairs = [each.partition("=") for each in part.relative_to(folder).parts[:-1]]
                    more = {key: pl.lit(unquote(value)) for key, _, value in pairs if key not in columns}
                    table = replace(table, header=[*table.header, *more], frame=frame.with_columns(**more))
                    yield replace(table, name=self.name, sheet=None, shown={}, merged={}, part=None)

    def file(self, stream: io.BufferedReader, suffix: str, *, in_zip: bool = False) -> Iterator[Table]:
        start = stream.peek(512)
        if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            with seekable(stream) as file:
                yield from self._zip(file, in_zip)
        elif re.match(_PARQUET, start):
            with seekable(stream) as file:
                yield from read_parquet(file, self.name)
        elif start.startswith(b"\xd0\xcf\x11\xe0"):
            yield self._workbook(stream.read(), "xls")
        else:
            refuse_foreign(start, self.name, suffix)
            blocks = Utf8Blocks(stream, self.name, self.reading.encoding)
            if start and suffix in (".xlsx", ".ods", ".parquet", ".zip") and not re.match(_WEB_PAGE, start):
                raise InputError(
                    f"{self.name} is damaged, or is not the kind of file that its name says. Save it again."
                )
            yield from self._text(blocks, suffix)
            note_guess(blocks, self.name, self.reading.encoding)

    def _zip(self, file: Any, in_zip: bool) -> Iterator[Table]:
        try:
            archive = ZipFile(file)
        except (BadZipFile, ValueError, NotImplementedError) as error:
            raise InputError(f"{self.name} is a damaged workbook or zip. Copy or save it again.") from error
        members = archive.namelist()
        is_xlsx = "[Content_Types].xml" in members and any(re.search(r"workbook[^/]*\.xml$", each) for each in members)
        file.seek(0)
        is_ods = "content.xml" in members and b"opendocument.spreadsheet" in file.read(128)
        if is_xlsx or is_ods or suffix_of(self.name) == ".ods":
            check_unpacked_size(sum(member.file_size for member in archive.infolist()), self.name)
            file.seek(0)
            yield self._workbook(file.read(), "xlsx" if is_xlsx else "ods")
            return
        member = table_member(archive, self.name, self.reading.sheet)
        if in_zip:
            raise refusal(self.name, "a zip in a zip", "Unpack it first")
        is_chosen = self.reading.sheet in (member, Path(member).name)
        inner = replace(self, reading=replace(self.reading, sheet=None)) if is_chosen else self
        with open_member(archive, member, self.name, self.limited) as stream:
            for table in inner.file(stream, suffix_of(member), in_zip=True):
                yield replace(table, part=", ".join(filter(None, [member, table.part])))

    def _workbook(self, content: bytes, kind: str) -> Table:
        from sortal.tables.workbook import read_workbook

        return read_workbook(content, kind, self.name, self.reading.sheet, self.hints)

    def _text(self, blocks: Utf8Blocks, suffix: str) -> Iterator[Table]:
        name, rest = self.name, iter(track(blocks, f"Reading {self.name}", blocks.count))
        start = next(rest, b"")
        whole = chain([start], rest)
        if not start.strip():
            raise InputError(f"{name} is empty.")
        if is_binary(start):
            raise InputError(f"{name} is not {FORMATS}. If it is UTF-16 without a mark, give --encoding utf-16-le.")
        if suffix in (".html", ".htm") or (suffix != ".txt" and re.match(_WEB_PAGE, start)):
            return iter([self._workbook(b"".join(whole), "html")])
        if suffix == ".xml" or re.match(rb"\s*<\?xml\b", start):
            raise refusal(name, "an XML file")
        if suffix in _JSON_SUFFIXES or (suffix not in (".csv", ".tsv") and re.match(rb'\s*(\[\s*)?\{\s*"', start)):
            is_one_row = suffix in (".jsonl", ".ndjson") and re.fullmatch(rb"\s*\{[^\n]*\s*", start)
            return self._json(whole, bool(is_one_row) or is_json_lines(start))
        if re.search(rb"(?m)^__label__[^\s,;]+ ", start[:100_000]):
            return read_labelled_lines(whole, name)
        layout = find_layout(start, _SEPARATORS.get(suffix, _SEPARATORS[".csv"]), self.hints, self.reading.quotes)
        if self.hints.rows:
            is_table = suffix in _SEPARATORS.keys() - {".txt"} or self.hints.rows[0] > 0 or layout.looks_like_table
        elif suffix == ".txt":  # Excel saves tables under this suffix too
            is_table = layout.has_expected_name and len(layout.header) > 1
        else:
            is_table = suffix in (*_SEPARATORS, ".xls") or layout.looks_like_table
        return read_delimited(start, rest, layout, name, blocks.is_plain) if is_table else read_lines(whole, name)

    def _json(self, blocks: Iterator[bytes], is_lines: bool) -> Iterator[Table]:
        part = None
        if not is_lines:
            lines = b"".join(blocks)
            if not is_json_lines(lines):  # its first line may have been longer than a block
                lines, part = document_as_lines(lines.decode(), self.name, self.hints.expected, self.reading.sheet)
            blocks = iter([lines])
        return (replace(table, part=part) for table in read_json_lines(blocks, self.name))
