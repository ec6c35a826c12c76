"""The one CSV parser: UTF-8 bytes to rows of cells.

It reads RFC 4180, and also what people type. A quote opens a cell only if another closes it just before a separator or
a line end; any other quote is a character like the rest. So a stray one neither swallows rows nor stops the file.
Inside a quoted cell, a quote is doubled or, as Spark and R write it, follows a backslash.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from sortal.kernels import kernel
from sortal.tables.table import sliced

_LF, _CR, _SPACE, _TAB, _QUOTE, _BACKSLASH, _NONE = 10, 13, 32, 9, 34, 92, -1
_NOT_QUOTED, _CUT_OFF = -1, -2
# The two ways to write a quote inside a quoted cell, in the order of trying them.
_ESCAPES = {
    None: (_QUOTE, _BACKSLASH),
    "doubled": (_QUOTE, _NONE),
    "backslash": (_BACKSLASH, _QUOTE),
    "none": (_NONE, _NONE),
}


@kernel
def _unquote(data, at, separator, escape, is_end, utf8, size):  # type: ignore[no-untyped-def]
    """Copy the cell whose opening quote is `data[at]` to `utf8[size:]`.

    Returns where the cell ends in `data`, or `_NOT_QUOTED` or `_CUT_OFF`; and where it ends in `utf8`.
    """
    n = len(data)
    at += 1
    while at < n:
        if data[at] == escape == _BACKSLASH:
            run = 1
            while at + run < n and data[at + run] == _BACKSLASH:
                run += 1
            at += run
            escapes = at < n and data[at] == _QUOTE  # elsewhere a backslash is itself, as in a path
            for _ in range(run // 2 if escapes else run):
                utf8[size] = _BACKSLASH
                size += 1
            if not escapes or run % 2 == 0:
                continue
        elif data[at] == _QUOTE:
            if escape != _QUOTE or at + 1 == n or data[at + 1] != _QUOTE:
                break
            at += 1
        utf8[size] = data[at]
        size += 1
        at += 1
    after = at + 1
    while after < n and data[after] == _SPACE != separator:
        after += 1
    if after >= n and not is_end:
        return _CUT_OFF, size
    if at < n and (after == n or data[after] == separator or data[after] == _LF or data[after] == _CR):
        return after, size
    return _NOT_QUOTED, size


@kernel
def _may_hold_rows(utf8, start, end, separator):  # type: ignore[no-untyped-def]
    """Whether a cell has line breaks, no quote, and for each break a separator that is not prose's own."""
    breaks = separators = 0
    for at in range(start, end):
        if utf8[at] == _QUOTE:
            return False
        breaks += utf8[at] == _LF and (at == start or utf8[at - 1] != _LF)
        separators += utf8[at] == separator and (at + 1 == end or utf8[at + 1] != _SPACE)
    return 0 < breaks <= separators


@kernel
def _split(data, separator, escapes, is_end, utf8, cell_ends, is_quoted, rows):  # type: ignore[no-untyped-def]
    """Copy cells to `utf8` without their quoting, and return the number of whole rows.

    data : uint8 (n,); `is_end` says that no more will follow
    separator : a byte, or -1 for none
    escapes : one of `_ESCAPES`
    utf8 : uint8 (n,), written
    cell_ends : int64 (n + 2,), written from [1]; cell i is utf8[cell_ends[i]:cell_ends[i + 1]]
    is_quoted : bool (n + 2,), written for each cell
    rows : int64 (m + 1, 4), written from [1] for at most m rows: the cells and the bytes of `data` up to the
        row's end, whether the row is more than white space, and whether a cell of it may hold rows
    """
    n = len(data)
    at = size = n_cells = n_rows = 0
    while at < n and n_rows + 1 < len(rows):
        is_solid = is_suspect = False
        while True:
            start, quoted = at, False
            while start < n and data[start] == _SPACE != separator:
                start += 1
            if start < n and data[start] == _QUOTE:
                for escape in escapes:
                    if escape != _NONE and not quoted:
                        after, written = _unquote(data, start, separator, escape, is_end, utf8, size)
                        if after == _CUT_OFF:
                            return n_rows
                        if after != _NOT_QUOTED:
                            is_suspect |= _may_hold_rows(utf8, size, written, separator)
                            at, size, quoted, is_solid = after, written, True, True
            while not quoted and at < n and data[at] != separator and data[at] != _LF and data[at] != _CR:
                is_solid |= data[at] != _SPACE and data[at] != _TAB
                utf8[size] = data[at]
                size += 1
                at += 1
            is_quoted[n_cells] = quoted
            n_cells += 1
            cell_ends[n_cells] = size
            if at == n or data[at] != separator:
                break
            is_solid = True
            at += 1
        if at + 1 >= n and not is_end:  # the row, or its CR LF, may go on in the next block
            return n_rows
        if at < n:
            at += 2 if data[at] == _CR and at + 1 < n and data[at + 1] == _LF else 1
        n_rows += 1
        rows[n_rows, 0], rows[n_rows, 1], rows[n_rows, 2], rows[n_rows, 3] = n_cells, at, is_solid, is_suspect
    return n_rows


@dataclass(frozen=True)
class Cells:
    """Rows of cells. Row r has cells `first_cells[r]` to `first_cells[r + 1]`, and starts at byte `starts[r]`."""

    utf8: bytes
    cell_ends: np.ndarray
    is_quoted: np.ndarray
    first_cells: np.ndarray
    starts: np.ndarray
    is_solid: np.ndarray
    may_hold_rows: np.ndarray

    def __len__(self) -> int:
        return len(self.is_solid)

    def head(self, count: int) -> "Cells":
        bounds = self.first_cells[: count + 1], self.starts[: count + 1]
        return Cells(
            self.utf8, self.cell_ends, self.is_quoted, *bounds, self.is_solid[:count], self.may_hold_rows[:count]
        )

    def quoted(self, index: int) -> list[bool]:
        return self.is_quoted[self.first_cells[index] : self.first_cells[index + 1]].tolist()

    def row(self, index: int) -> list[str]:
        ends = self.cell_ends[self.first_cells[index] : self.first_cells[index + 1] + 1].tolist()
        return [self.utf8[ends[i] : ends[i + 1]].decode(errors="replace") for i in range(len(ends) - 1)]

    def columns(self, rows: np.ndarray, edges: np.ndarray) -> list[pl.Series]:
        """For `rows`, a column per pair of `edges`: the cells between them run together, or "" if there are none."""
        bounds = self.cell_ends[np.minimum(self.first_cells[rows] + edges[:, None], self.first_cells[rows + 1])]
        cells = sliced(self.utf8, bounds[:-1].ravel(), np.diff(bounds, axis=0).ravel())
        return [cells.slice(column * len(rows), len(rows)) for column in range(len(edges) - 1)]


def split_cells(data: bytes, separator: str, *, quotes: str | None = None, is_end: bool = True, max_rows: int) -> Cells:
    """The first whole rows of `data`. With no `separator`, each row is one cell. `quotes` is as --quotes."""
    utf8, cell_ends = np.empty(len(data), np.uint8), np.empty(len(data) + 2, np.int64)
    is_quoted, rows = np.empty(len(data) + 2, bool), np.empty((max_rows + 1, 4), np.int64)
    cell_ends[0] = rows[0] = 0
    marks = ord(separator) if separator else _NONE, _ESCAPES[quotes]
    rows = rows[: _split(np.frombuffer(data, np.uint8), *marks, is_end, utf8, cell_ends, is_quoted, rows) + 1]
    utf8_bytes = utf8[: cell_ends[rows[-1, 0]]].tobytes()
    return Cells(utf8_bytes, cell_ends, is_quoted, rows[:, 0], rows[:, 1], rows[1:, 2] > 0, rows[1:, 3] > 0)
