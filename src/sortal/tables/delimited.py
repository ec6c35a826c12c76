"""CSV and TSV files, and files of one text per line."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from sortal import limits
from sortal.errors import InputError, LimitError
from sortal.tables.cells import Cells, split_cells
from sortal.tables.header import distinct_names
from sortal.tables.layout import Layout
from sortal.tables.stray_quotes import with_rows_restored
from sortal.tables.table import MAX_COLUMNS, Dialect, Table, as_cells

_BATCH_CELLS = 1 << 22
_FASTTEXT_LABEL = r"(?:^|\s)__label__\S+"


def read_delimited(start: bytes, rest: Iterable[bytes], layout: Layout, name: str, is_plain: bool) -> Iterator[Table]:
    """Batches of the rows below the header. Every cell is a string, as typed."""
    head = layout.head.fields(layout.rows, name)
    header, width, body = layout.header, len(layout.header), layout.cells.starts[layout.head.end]
    if width > MAX_COLUMNS:
        raise LimitError(f"{name} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Is it a table?")
    names, separator = distinct_names(header), layout.separator if width > 1 else ""
    is_fenced, names_separator = start.startswith(b"```"), start.startswith(b"sep=") and layout.head.row > 0
    head["titles"] = head["titles"][is_fenced or names_separator :]
    line_end = "\r\n" if start.endswith(b"\r\n", 0, layout.cells.starts[layout.head.row + 1]) else "\n"
    # Semicolons come from Excel, which takes a file without the mark for Windows-1252.
    dialect = Dialect(separator or ",", line_end, not is_plain or separator == ";", names_separator, layout.is_from_r)
    blocks, first_row = chain([start[body:]], rest), layout.head.end + 1
    for cells, number in _batches(blocks, separator, layout.quotes, width, name, first_row, layout.checks_quotes):
        # A blank line is no row, unless there is one column: then it is an empty cell.
        rows = np.flatnonzero(cells.is_solid) if separator else np.arange(len(cells))
        if is_fenced and len(rows) and cells.row(rows[-1]) == ["```"]:
            rows = rows[:-1]
        long = rows[np.diff(cells.first_cells)[rows] > width]
        (beyond,) = cells.columns(long, np.array([width, len(cells.cell_ends)]))
        if len(spilled := long[(beyond.str.strip_chars() != "").to_numpy()]):
            raise InputError(
                f"Row {number + spilled[0]:,} of {name} has {len(cells.row(spilled[0]))} cells, but there are "
                f"{width} column names. Put quotes around any text that contains {separator!r}, or name the column."
            )
        columns = cells.columns(rows, np.arange(width + 1))
        if dialect.is_from_r:
            is_quoted = cells.is_quoted.take(cells.first_cells[rows] + np.arange(width)[:, None], mode="clip")
            columns = [
                each.set((each == "NA") & pl.Series(~own), None) for each, own in zip(columns, is_quoted, strict=True)
            ]
        yield Table(name, pl.DataFrame(dict(zip(names, columns, strict=True))), header, number + rows, dialect, **head)


def read_lines(blocks: Iterable[bytes], name: str) -> Iterator[Table]:
    """Batches with one column, `text`, and a row for each line but the blank ones at the end."""
    for cells, first_row in _batches(blocks, "", "none", 1, name, 1):
        (lines,) = cells.columns(np.arange(len(cells)), np.arange(2))
        yield Table.of(name, lines.to_frame("text"), first_row)


def read_labelled_lines(blocks: Iterable[bytes], name: str) -> Iterator[Table]:
    """fastText's format: a text a line, with words such as `__label__billing` in it. Several labels become a list."""
    for lines in read_lines(blocks, name):
        line = pl.col("text")
        labels = line.str.extract_all(_FASTTEXT_LABEL).list.eval(
            pl.element().str.strip_chars().str.strip_prefix("__label__")
        )
        frame = lines.frame.select(text=line.str.replace_all(_FASTTEXT_LABEL, "").str.strip_chars(), label=labels)
        one = pl.col("label").list.first().fill_null("")
        frame = frame.with_columns(
            label=pl.when(pl.col("label").list.len() > 1).then(as_cells(frame["label"])).otherwise(one)
        )
        yield replace(lines, frame=frame, header=frame.columns)


def _batches(
    blocks: Iterable[bytes],
    separator: str,
    quotes: str | None,
    width: int,
    name: str,
    first_row: int,
    checks_quotes: bool = False,
) -> Iterator[tuple[Cells, int]]:
    """Whole rows with the number of the first; at least one batch. Blank lines wait to see if anything follows."""
    pending, is_first = b"", True
    for block in chain(blocks, [None]):
        pending += block or b""
        while True:
            max_rows = min(len(pending), _BATCH_CELLS // width)
            cells = split_cells(pending, separator, quotes=quotes, is_end=block is None, max_rows=max_rows)
            if (
                checks_quotes
                and (mended := with_rows_restored(pending, cells, separator, width, name, first_row)) != pending
            ):
                pending = mended
                continue
            is_full = len(cells) == _BATCH_CELLS // width
            count = len(cells) if is_full else np.flatnonzero(cells.is_solid).max(initial=-1) + 1
            if count or (is_first and block is None):
                yield cells.head(count), first_row
                pending, first_row, is_first = pending[cells.starts[count] :], first_row + count, False
            if not is_full:
                break
        if len(pending) > limits.TEXT_BYTES:
            raise LimitError(
                f"Row {first_row:,} of {name} is longer than the limit of {limits.TEXT_BYTES:,} bytes. "
                "Look there for a quote that is never closed, or split the text."
            )
