"""CSV and TSV files, and files of one text per line."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from sortal import limits
from sortal.errors import InputError, LimitError
from sortal.tables.cells import Cells, split_cells
from sortal.tables.header import SAMPLE_ROWS, distinct_names, find_header, name_key, note_title
from sortal.tables.table import MAX_COLUMNS, Dialect, Table

_BATCH_CELLS = 1 << 22


@dataclass(frozen=True)
class Layout:
    """One way to read the start of a file. `starts` are the rows' byte positions."""

    separator: str
    rows: list[list[str]]
    starts: np.ndarray
    header_row: int
    has_expected_name: bool

    @property
    def header(self) -> list[str]:
        return self.rows[self.header_row]

    @property
    def fitting_rows(self) -> int:
        """How many rows have as many cells as the header, if that is more than one."""
        return sum(len(row) == len(self.header) > 1 for row in self.rows[self.header_row :])

    @property
    def looks_like_table(self) -> bool:
        """Whether to believe in a header when the file's name does not promise one."""
        is_regular = self.fitting_rows == sum(any(map(str.strip, row)) for row in self.rows[self.header_row :]) > 1
        has_names = not any(name.startswith(" ") for name in self.header)  # a comma in prose has a space after it
        return self.has_expected_name or (is_regular and has_names)


def find_layout(start: bytes, separators: str, expected: Collection[str]) -> Layout:
    """The likeliest reading of a file's first bytes; ties go to the earlier of `separators`."""
    layouts = []
    for separator in separators:
        cells = split_cells(start, separator, max_rows=SAMPLE_ROWS)
        rows = [cells.row(index) for index in range(len(cells))]
        header_row = find_header(rows, expected)
        is_expected = any(name_key(name) in expected for name in rows[header_row])
        layouts.append(Layout(separator, rows, cells.starts, header_row, is_expected))
    return max(layouts, key=lambda layout: (layout.has_expected_name, layout.fitting_rows, len(layout.header)))


def read_delimited(start: bytes, rest: Iterable[bytes], layout: Layout, name: str, is_plain: bool) -> Iterator[Table]:
    """Batches of the rows below the header. Every cell is a string, as typed."""
    header, width, body = layout.header, len(layout.header), layout.starts[layout.header_row + 1]
    if width > MAX_COLUMNS:
        raise LimitError(f"{name} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Is it a table?")
    note_title(layout.rows[: layout.header_row], name)
    names, separator = distinct_names(header), layout.separator if width > 1 else ""
    line_end = "\r\n" if start.endswith(b"\r\n", 0, body) else "\n"
    # Semicolons come from Excel, which takes a file without the mark for Windows-1252.
    dialect = Dialect(separator or ",", line_end, byte_order_mark=not is_plain or separator == ";")
    for cells, first_row in _batches(chain([start[body:]], rest), separator, True, width, name, layout.header_row + 2):
        # A blank line is no row, unless there is one column: then it is an empty cell.
        rows = np.flatnonzero(cells.is_solid) if separator else np.arange(len(cells))
        if start.startswith(b"```") and len(rows) and cells.row(rows[-1]) == ["```"]:  # pasted with its code fence
            rows = rows[:-1]
        long = rows[np.diff(cells.first_cells)[rows] > width]
        (beyond,) = cells.columns(long, np.array([width, len(cells.cell_ends)]))
        if len(spilled := long[(beyond.str.strip_chars() != "").to_numpy()]):
            raise InputError(
                f"Row {first_row + spilled[0]:,} of {name} has {len(cells.row(spilled[0]))} cells, but there are "
                f"{width} column names. Put quotes around any text that contains {separator!r}, or name the column."
            )
        frame = pl.DataFrame(dict(zip(names, cells.columns(rows, np.arange(width + 1)), strict=True)))
        yield Table(name, frame, header, first_row + rows, dialect, header_row=layout.header_row + 1)


def read_lines(blocks: Iterable[bytes], name: str) -> Iterator[Table]:
    """Batches with one column, `text`, and a row for each line but the blank ones at the end."""
    for cells, first_row in _batches(blocks, "", False, 1, name, 1):
        (lines,) = cells.columns(np.arange(len(cells)), np.arange(2))
        yield Table.of(name, lines.to_frame("text"), first_row)


def _batches(
    blocks: Iterable[bytes], separator: str, quoted: bool, width: int, name: str, first_row: int
) -> Iterator[tuple[Cells, int]]:
    """Whole rows with the number of the first; at least one batch. Blank lines wait to see if anything follows."""
    pending, is_first = b"", True
    for block in chain(blocks, [None]):
        pending += block or b""
        while True:
            max_rows = min(len(pending), _BATCH_CELLS // width)
            cells = split_cells(pending, separator, quoted=quoted, is_end=block is None, max_rows=max_rows)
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
