"""Rows read from a user's file, with what it takes to write them back in the same form."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import polars as pl

MAX_COLUMNS = 16_384  # as in Excel
INPUT_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods", ".jsonl", ".ndjson", ".json", ".parquet")

FORMULA = r"[=+@-].*\w"  # what a spreadsheet would run, if a cell of a CSV file started with it


@dataclass(frozen=True)
class Reading:
    """How to read a file: the command line's options of the same names."""

    text: Sequence[str] = ()
    label: str | Sequence[str] | None = None
    multi_label: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: str | None = None
    quotes: str | None = None
    unlabelled: str | None = None

    @property
    def labels(self) -> list[str]:
        return [self.label] if isinstance(self.label, str) else list(self.label or ())


@dataclass(frozen=True)
class Dialect:
    """How a CSV file is written."""

    separator: str = ","
    line_end: str = "\n"
    byte_order_mark: bool = False
    names_separator: bool = False  # in a first line for Excel, such as sep=;
    is_from_r: bool = False  # every string is quoted, and a bare NA is a missing value


@dataclass(frozen=True)
class Sheet:
    """Where a table lies in its workbook. Rows and columns count from 0."""

    workbook: bytes = field(repr=False)
    part: str
    header_row: int
    first_column: int
    free_column: int  # the first with nothing in it or beyond it


class Correction(NamedTuple):
    """What a person typed over one of our answers, and the mark that says so in the next output."""

    cell: str
    mark: str


@dataclass(frozen=True)
class Table:
    """A file's rows, or one batch of them.

    name : what messages call the file
    frame : the cells, under names that are trimmed, distinct and never empty
    header : each column's name as it was typed
    row_numbers : each row's number in the file, from 1, as a spreadsheet would show it
    lines : for JSON Lines, each row's own line
    arrow : for Parquet, the rows as an Arrow table, with the types and metadata that `frame` cannot hold
    part : what was read, if the file holds more, such as "sheet 'Tickets'"
    header_row : the number of the row that has `header`; 0 if the names are made up, None if the format has no such row
    titles, subheader : the rows above the header, and the rows below it that describe the columns
    shown : for a workbook's columns of numbers and dates, what gives them as the sheet shows them
    merged : by column, the first and last row of `frame` in each cell that is merged downwards
    corrections : by row of `frame`
    """

    name: str
    frame: pl.DataFrame
    header: Sequence[str]
    row_numbers: np.ndarray
    dialect: Dialect = Dialect()
    sheet: Sheet | None = None
    lines: pl.Series | None = None
    arrow: Any = None
    part: str | None = None
    header_row: int | None = None
    titles: Sequence[Sequence[str]] = ()
    subheader: Sequence[Sequence[str]] = ()
    shown: Mapping[str, Callable[[], pl.Series]] = field(default_factory=dict)
    merged: Mapping[str, Sequence[tuple[int, int]]] = field(default_factory=dict)
    corrections: Mapping[int, Correction] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, frame: pl.DataFrame, first_row: int = 1, lines: pl.Series | None = None) -> "Table":
        """The table of a frame whose column names are as the user gave them."""
        return cls(name, frame, frame.columns, np.arange(first_row, first_row + len(frame)), lines=lines)

    @property
    def fields(self) -> dict[str, pl.Expr]:
        """What is inside columns of records, under names such as `data.text`."""
        nested = (pair for name, dtype in self.frame.schema.items() for pair in _fields(name, pl.col(name), dtype))
        return {name: cells for name, cells in nested if name not in self.frame.columns}

    def cells(self, column: str) -> pl.Series:
        """A column of the frame, or one of `fields`."""
        if column in self.frame.columns:
            return self.shown[column]() if column in self.shown else self.frame[column]
        return self.frame.select(self.fields[column].alias(column)).to_series()

    def strings(self, column: str) -> pl.Series:
        """A column as the user sees it: 3 rather than 3.0, a list's items joined, and "" for a blank."""
        return as_strings(self.cells(column)).fill_null("")


class Addition(NamedTuple):
    """A table and more columns for its rows. One that has the name of a column of the table takes its place."""

    table: Table
    added: pl.DataFrame

    @property
    def header(self) -> list[str]:
        return [*self.table.header, *(name for name in self.added.columns if name not in self.table.frame.columns)]


def _fields(name: str, cells: pl.Expr, dtype: Any) -> Iterator[tuple[str, pl.Expr]]:
    if isinstance(dtype, pl.Struct):
        for inner in dtype.fields:
            yield (path := f"{name}.{inner.name}"), (part := cells.struct.field(inner.name))
            yield from _fields(path, part, inner.dtype)
    elif isinstance(dtype, pl.List):
        yield from ((path, cells.list.eval(part)) for path, part in _fields(name, pl.element(), dtype.inner))


def as_strings(cells: pl.Series) -> pl.Series:
    """Cells of any type as strings; nulls and NaN become nulls."""
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if cells.dtype == pl.List(pl.String):
        return cells.list.join("\n")
    return as_cells(cells).cast(pl.String)


def as_cells(cells: pl.Series) -> pl.Series:
    """A column in a type that a CSV file or a sheet can hold: lists and records as JSON, bytes in base 64."""
    if cells.dtype == pl.Binary:
        return cells.bin.encode("base64")
    if cells.dtype == pl.Duration:
        return cells.dt.to_string()
    if cells.dtype.is_nested():
        record = cells.rename("v").to_frame().to_struct().struct.json_encode()
        return record.str.strip_prefix('{"v":').str.strip_suffix("}").replace("null", None).rename(cells.name)
    return cells


def sliced(utf8: bytes, starts: np.ndarray, lengths: np.ndarray) -> pl.Series:
    """Pieces of a buffer as a column of strings, with no Python string made for any."""
    if not len(starts):
        return pl.Series(dtype=pl.String)
    buffer, *places = (pl.lit(pl.Series(values)) for values in ([utf8], starts, lengths))
    return pl.select(buffer.bin.slice(*places).cast(pl.String)).to_series()
