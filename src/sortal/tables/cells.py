"""The one CSV parser: UTF-8 bytes to rows of cells.

It reads RFC 4180, and also what people type. A quote opens a cell only if another closes it just before a separator or
a line end; any other quote is a character like the rest. So a stray one neither swallows rows nor stops the file.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from sortal.kernels import kernel
from sortal.tables.table import sliced

_LF, _CR, _SPACE, _TAB, _NONE = 10, 13, 32, 9, -1


@kernel
def _split(data, separator, quote, is_end, utf8, cell_ends, rows):  # type: ignore[no-untyped-def]
    """Copy cells to `utf8` without their quoting, and return the number of whole rows.

    data : uint8 (n,); `is_end` says that no more will follow
    separator, quote : a byte each, or -1 for none
    utf8 : uint8 (n,), written
    cell_ends : int64 (n + 2,), written from [1]; cell i is utf8[cell_ends[i]:cell_ends[i + 1]]
    rows : int64 (m + 1, 3), written from [1] for at most m rows: the cells and the bytes of `data` up to the
        row's end, and whether the row is more than white space
    """
    n = len(data)
    at = size = n_cells = n_rows = 0
    while at < n and n_rows + 1 < len(rows):
        is_solid = False
        while True:
            start = at
            while start < n and data[start] == _SPACE:
                start += 1
            is_quoted = False
            if start < n and data[start] == quote:
                end, written = start + 1, size
                while end < n and (data[end] != quote or (end + 1 < n and data[end + 1] == quote)):
                    utf8[written] = data[end]
                    written += 1
                    end += 2 if data[end] == quote else 1
                after = end + 1
                while after < n and data[after] == _SPACE:
                    after += 1
                if after >= n and not is_end:
                    return n_rows
                if end < n and (after == n or data[after] == separator or data[after] == _LF or data[after] == _CR):
                    at, size, is_quoted, is_solid = after, written, True, True
            while not is_quoted and at < n and data[at] != separator and data[at] != _LF and data[at] != _CR:
                is_solid |= data[at] != _SPACE and data[at] != _TAB
                utf8[size] = data[at]
                size += 1
                at += 1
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
        rows[n_rows, 0], rows[n_rows, 1], rows[n_rows, 2] = n_cells, at, is_solid
    return n_rows


@dataclass(frozen=True)
class Cells:
    """Rows of cells. Row r has cells `first_cells[r]` to `first_cells[r + 1]`, and starts at byte `starts[r]`."""

    utf8: bytes
    cell_ends: np.ndarray
    first_cells: np.ndarray
    starts: np.ndarray
    is_solid: np.ndarray

    def __len__(self) -> int:
        return len(self.is_solid)

    def head(self, count: int) -> "Cells":
        bounds = self.first_cells[: count + 1], self.starts[: count + 1]
        return Cells(self.utf8, self.cell_ends, *bounds, self.is_solid[:count])

    def row(self, index: int) -> list[str]:
        ends = self.cell_ends[self.first_cells[index] : self.first_cells[index + 1] + 1].tolist()
        return [self.utf8[ends[i] : ends[i + 1]].decode(errors="replace") for i in range(len(ends) - 1)]

    def columns(self, rows: np.ndarray, edges: np.ndarray) -> list[pl.Series]:
        """For `rows`, a column per pair of `edges`: the cells between them run together, or "" if there are none."""
        bounds = self.cell_ends[np.minimum(self.first_cells[rows] + edges[:, None], self.first_cells[rows + 1])]
        cells = sliced(self.utf8, bounds[:-1].ravel(), np.diff(bounds, axis=0).ravel())
        return [cells.slice(column * len(rows), len(rows)) for column in range(len(edges) - 1)]


def split_cells(data: bytes, separator: str, *, quoted: bool = True, is_end: bool = True, max_rows: int) -> Cells:
    """The first whole rows of `data`. With no `separator`, each row is one cell."""
    utf8, cell_ends = np.empty(len(data), np.uint8), np.empty(len(data) + 2, np.int64)
    rows = np.empty((max_rows + 1, 3), np.int64)
    cell_ends[0] = rows[0] = 0
    marks = ord(separator) if separator else _NONE, ord('"') if quoted else _NONE
    rows = rows[: _split(np.frombuffer(data, np.uint8), *marks, is_end, utf8, cell_ends, rows) + 1]
    return Cells(utf8[: cell_ends[rows[-1, 0]]].tobytes(), cell_ends, rows[:, 0], rows[:, 1], rows[1:, 2] > 0)
