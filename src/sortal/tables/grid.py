"""A table out of a rectangle of cells, as workbooks and web pages have them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from sortal.errors import LimitError
from sortal.tables.header import Head, Hints, distinct_names, find_head, name_key
from sortal.tables.number_formats import shown, typed
from sortal.tables.table import MAX_COLUMNS, Dialect, Table

Range = tuple[int, int, int, int]  # first row, first column, last row, last column; from 0

VALUES: Any = {"row": pl.Int64, "column": pl.Int64, "number": pl.Float64, "format": pl.String}
_MAX_CELLS = 50_000_000  # empty ones included: the whole rectangle is held in memory


def check_span(n_rows: int, n_columns: int, title: str, name: str) -> None:
    if n_rows * n_columns > _MAX_CELLS or n_columns > MAX_COLUMNS:
        raise LimitError(
            f"The sheet {title!r} of {name} spans {n_rows:,} rows by {n_columns:,} columns, and the limit is "
            f"{_MAX_CELLS:,} cells. Clear any stray cell far from the table, or save it as CSV."
        )


@dataclass
class Grid:
    """strings : the cells from the first row and from `first_column`; they need only be right where they are text
    values : the cells that are no text, as `VALUES`. An error such as #N/A has no number, and itself as its format.
    """

    strings: pl.DataFrame
    first_column: int = 0
    values: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=VALUES))
    merged: Sequence[Range] = ()

    @cached_property
    def _values(self) -> dict[int, pl.DataFrame]:
        inside = self.values.filter(pl.col("row") < len(self.strings)).unique(["row", "column"], maintain_order=True)
        return {
            column - self.first_column: cells
            for (column,), cells in inside.partition_by("column", as_dict=True).items()
        }

    @cached_property
    def _shown(self) -> pl.DataFrame:
        columns = [cells.clone() for cells in self.strings]
        for column, values in self._values.items():
            if 0 <= column < len(columns):
                texts = pl.concat(
                    cells.select("row", text=shown(cells["number"], str(code)))
                    for (code,), cells in values.partition_by("format", as_dict=True).items()
                )
                columns[column].scatter(texts["row"], texts["text"])
        return pl.DataFrame(columns)

    def _start(self, hints: Hints) -> tuple[list[Any], Head]:
        rows = self._shown.head(hints.sample_size).fill_null("").rows()
        return rows, find_head(rows, hints)

    def has_expected_name(self, hints: Hints) -> bool:
        rows, head = self._start(hints)
        return any(name_key(cell) in hints.expected for cell in head.names(rows))

    def table(self, name: str, hints: Hints) -> Table:
        rows, head = self._start(hints)
        above, header = head.fields(rows, name), head.names(rows)
        names, columns, as_shown = distinct_names(header), [], {}
        for place, (column, cells) in enumerate(zip(names, self._shown[head.end :], strict=True)):
            columns.append(cells := cells.rename(column))
            values = self._values.get(place, self.values.clear()).filter(pl.col("row") >= head.end)
            if (
                len(values) == cells.count() > 0
                and (own := typed(values["number"], values["format"].unique())) is not None
            ):
                columns[-1] = pl.repeat(None, len(cells), dtype=own.dtype, eager=True).rename(column)
                columns[-1] = columns[-1].scatter(values["row"] - head.end, own)
                as_shown[column] = cells
        frame, merged = pl.DataFrame(columns), defaultdict(list)
        for top, left, bottom, _ in self.merged:
            if head.end <= top < min(bottom, len(self.strings)) and 0 <= left - self.first_column < len(names):
                merged[names[left - self.first_column]].append((top - head.end, bottom - head.end))
        numbers, dialect = np.arange(len(frame)) + head.end + 1, Dialect(byte_order_mark=True)
        return Table(name, frame, header, numbers, dialect, shown=as_shown, merged=dict(merged), **above)
