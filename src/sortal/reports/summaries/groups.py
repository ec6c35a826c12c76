"""The groups or periods that a column splits a table's rows into."""

import datetime
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from sortal.tables.header import name_key
from sortal.tables.table import as_strings

BLANK = "(blank)"
# For each period: its length in polars' terms, and how one is written in a table and on a page.
PERIODS = {
    "day": ("1d", "%Y-%m-%d", "%d %b %Y"),
    "week": ("1w", "%G-W%V", "%G-W%V"),
    "month": ("1mo", "%Y-%m", "%b %Y"),
    "quarter": ("1q", "%Y-Q%q", "Q%q %Y"),
    "year": ("1y", "%Y", "%Y"),
}


@dataclass(frozen=True)
class Grouping:
    """values : one per group, in order, with null last for the rows that have none
    names : the same, for people
    rows : each row's place among them
    starts : for periods, the first day of each but the blank one
    """

    column: str
    values: pl.Series
    names: list[str]
    rows: np.ndarray
    period: str = ""
    starts: tuple[datetime.date, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.period} ({self.column})" if self.period else self.column

    def clause(self, place: int) -> str:
        return f"{self.column} is {self.names[place]}"

    @classmethod
    def by_value(cls, cells: pl.Series) -> "Grouping":
        """Values that differ only in letter case or spacing are one group, spelt the commonest way."""
        typed, rows = distinct(as_strings(cells))
        spelt = commonest_spellings(typed.to_list(), np.bincount(rows, minlength=len(typed)))
        names = list(dict.fromkeys(filter(None, spelt)))
        is_typed = cells.dtype.is_numeric() or cells.dtype.is_temporal() or cells.dtype in (pl.Boolean, pl.Enum)
        if is_typed:
            values = (cells.fill_nan(None) if cells.dtype.is_float() else cells).drop_nulls().unique().sort()
            names = as_strings(values).to_list()
            spelt = typed.to_list()
        else:
            names.sort(key=_natural)
            values = pl.Series(names, dtype=pl.String)
        places = {name: place for place, name in enumerate(names)}
        rows = np.array([places.get(name, len(names)) for name in spelt], np.int32)[rows]
        return cls._with_blank(cells.name, values, names, rows)

    @classmethod
    def by_period(cls, dates: pl.Series, period: str) -> "Grouping":
        length, written, shown = PERIODS[period]
        firsts = dates.dt.truncate(length)
        starts = firsts.drop_nulls().unique().sort()
        places = np.searchsorted(starts.to_physical().to_numpy(), firsts.to_physical().fill_null(2**31 - 1).to_numpy())
        names = starts.dt.to_string(shown).str.strip_prefix("0").to_list()
        return cls._with_blank(dates.name, starts.dt.to_string(written), names, places, period, tuple(starts))

    @classmethod
    def _with_blank(cls, column: str, values: pl.Series, names: list[str], rows: np.ndarray, *more: Any) -> "Grouping":
        if (rows == len(names)).any():
            values, names = values.extend_constant(None, 1), [*names, BLANK]
        return cls(column, values, names, rows, *more)


def distinct(cells: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """A column's distinct strings, with "" for a blank, and each cell's place among them."""
    cells = cells.fill_null("")
    values = cells.unique().sort()
    return values, cells.cast(pl.Enum(values)).to_physical().to_numpy().astype(np.int32)


def commonest_spellings(typed: list[str], counts: Any) -> list[str]:
    """For each of `typed`, the commonest of those that differ from it only in letter case or spacing."""
    sizes: Counter[str] = Counter()
    for name, count in zip(typed, counts, strict=True):
        sizes[name.strip()] += count
    keys = {name: name_key(name) for name in sizes}
    chosen = {keys[name]: name for name, _ in reversed(sizes.most_common())}
    return [chosen[keys[name.strip()]] for name in typed]


def _natural(name: str) -> list[Any]:
    """So that "Ward 2" comes before "Ward 10"."""
    return [
        float(part) if at % 2 else part
        for at, part in enumerate(re.split(r"(^-?\d+\.\d+$|^-\d+$|\d+)", name.casefold()))
    ]
