"""A table out of a rectangle of cells, as workbooks and web pages have them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from sortal.errors import LimitError
from sortal.tables.header import Head, Hints, distinct_names, name_key
from sortal.tables.header_search import find_head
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

    def _shown(self, column: int, start: int, stop: int) -> pl.Series:
        """Part of a column, with each value in its format. That is slow, so it waits until it is needed."""
        cells = self.strings.to_series(column)[start:stop]
        values = self._values.get(column, self.values.clear()).filter(pl.col("row").is_between(start, stop, "left"))
        if values.is_empty():
            return cells
        texts = pl.concat(
            some.select("row", text=shown(some["number"], str(code)))
            for (code,), some in values.partition_by("format", as_dict=True).items()
        )
        return cells.scatter(texts["row"] - start, texts["text"])

    def _body(self, column: int, name: str, start: int) -> pl.Series:
        return self._shown(column, start, len(self.strings)).rename(name)

    def _start(self, hints: Hints) -> tuple[list[Any], Head]:
        columns = [self._shown(column, 0, hints.sample_size) for column in range(self.strings.width)]
        rows = pl.DataFrame(columns).fill_null("").rows()
        return rows, find_head(rows, hints)

    def has_expected_name(self, hints: Hints) -> bool:
        rows, head = self._start(hints)
        return any(name_key(cell) in hints.expected for cell in head.names(rows))

    def table(self, name: str, hints: Hints) -> Table:
        rows, head = self._start(hints)
        above, header = head.fields(rows, name), head.names(rows)
        names, columns, as_shown = distinct_names(header), [], {}
        for place, (column, cells) in enumerate(zip(names, self.strings[head.end :], strict=True)):
            show = cache(partial(self._body, place, column, head.end))
            values = self._values.get(place, self.values.clear()).filter(pl.col("row") >= head.end)
            rows_of_values = values["row"] - head.end
            is_all_values = len(values) and cells.count() == cells.gather(rows_of_values).count()
            if is_all_values and (own := typed(values["number"], values["format"].unique())) is not None:
                blank = pl.repeat(None, len(cells), dtype=own.dtype, eager=True)
                columns.append(blank.scatter(rows_of_values, own).rename(column))
                as_shown[column] = show
            else:
                columns.append(show())
        frame, merged = pl.DataFrame(columns), defaultdict(list)
        for top, left, bottom, _ in self.merged:
            if head.end <= top < min(bottom, len(self.strings)) and 0 <= left - self.first_column < len(names):
                merged[names[left - self.first_column]].append((top - head.end, bottom - head.end))
        numbers, dialect = np.arange(len(frame)) + head.end + 1, Dialect(byte_order_mark=True)
        return Table(name, frame, header, numbers, dialect, shown=as_shown, merged=dict(merged), **above)
