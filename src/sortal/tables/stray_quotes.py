"""Two stray quotes in a file that quotes nothing make one valid cell of all the rows between them."""

import csv
import io
from collections.abc import Sequence

import numpy as np

from sortal.errors import InputError
from sortal.progress import log
from sortal.tables.cell_kinds import common_shape, filled_cells, shape_of
from sortal.tables.cells import Cells

_NEIGHBOURS = 25


def with_rows_restored(data: bytes, cells: Cells, separator: str, width: int, name: str, first_row: int) -> bytes:
    """`data`, with each row that is plainly several rows written as those. Refuses a row that may well be."""
    if width == 1:
        _check_lone_quotes(cells, name, first_row)
    pieces, done = [], 0
    for index in np.flatnonzero(cells.may_hold_rows).tolist():
        start, end = cells.starts[index : index + 2]
        lines = [line.decode().split(separator) for line in data[start:end].splitlines() if line.strip()]
        if any(len(line) != width for line in lines):
            continue
        nearby = range(max(index - _NEIGHBOURS, 0), min(index + _NEIGHBOURS, len(cells)))
        others = [cells.row(other) for other in nearby if not cells.may_hold_rows[other]]
        fits = [_fit(filled_cells(lines, column), filled_cells(others, column)) for column in range(width)]
        if False in fits and len(cells.row(index)) == width:
            continue
        if True in fits or len(cells.row(index)) != width:
            csv.writer(written := io.StringIO(), delimiter=separator).writerows(lines)
            pieces += [data[done:start], written.getvalue().encode()]
            done = end
        elif len(lines) > 2 or separator == "\t":
            raise InputError(_doubt(name, first_row + index, len(lines)))
    return b"".join([*pieces, data[done:]]) if pieces else data


def _check_lone_quotes(cells: Cells, name: str, first_row: int) -> None:
    """One column has no other cells to go by. But a program that quotes at all seldom quotes just one cell."""
    quoted = np.flatnonzero(cells.is_quoted[: len(cells)])
    if len(quoted) == 1 < len(cells):
        (text,) = cells.row(quoted[0])
        if len(lines := text.splitlines()) > 2 and all(lines) and '"' not in text:
            doubt = _doubt(name, first_row + quoted[0], len(lines))
            if text[-1].isdigit():  # a size in inches
                raise InputError(doubt)
            log.warning(doubt)


def _doubt(name: str, row: int, n_lines: int) -> str:
    return (
        f"A quote in row {row:,} of {name} makes one cell of {n_lines:,} lines that each look like a row. "
        "If it is a stray one, remove it or give --quotes none; if not, give --quotes doubled."
    )


def _fit(own: Sequence[str], others: Sequence[str]) -> bool | None:
    """Whether cells belong in a column with `others`. None if that column could hold anything."""
    if not own or not others or any('"' in cell for cell in own):
        return None
    if not (shape := common_shape(others)):
        return True if len(own) > 1 and 2 * sum(cell in others for cell in own) > len(own) else None
    are_ids = len(set(others)) == len(others) and all(map(str.isdecimal, others))
    if any(shape_of(cell) != shape for cell in own):
        return False
    if not are_ids:
        return True
    lengths = {len(cell) + step for cell in others for step in (-1, 0, 1)}
    is_new = len({*own, *others}) == len(own) + len(others)
    return True if is_new and all(len(cell) in lengths for cell in own) else None
