"""Finding in a sorted table the columns that a summary needs, and reading them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from sortal.errors import InputError
from sortal.reports.summaries.coding import NO_ANSWER, NO_CATEGORY, Coding, find_separator
from sortal.reports.summaries.groups import PERIODS, Grouping
from sortal.reports.summaries.labels import find_labels
from sortal.tables.amounts import as_amounts
from sortal.tables.columns import (
    columns_after_answers,
    earlier_answers,
    find_column,
    required_columns,
    text_columns,
    texts_of,
)
from sortal.tables.dates import DateOrder, as_dates
from sortal.tables.table import Reading, Table, as_strings

_SAYS_NOTHING = ["empty text", "not an answer"]  # in the column `review`
_NAMED_CELLS, _CITING_ROWS = 3, 200
_SHORTEST_TEXTS = 15  # bytes, on average


@dataclass(frozen=True)
class Question:
    """What to count: the options of `sortal summary` with the same names."""

    by: Sequence[str] = ()
    sum: Sequence[str] = ()
    weight: str | None = None
    dates: DateOrder | None = None
    reading: Reading = Reading()  # noqa: RUF009  (frozen)


class SortedSheet:
    """Arrays have an entry for each row of `table`. `notices` say what could not be read."""

    def __init__(self, table: Table, question: Question, categories: Sequence[Any] = ()) -> None:
        self.table, self.question, self.notices = table, question, list[str]()
        reading, predicted = question.reading, self._answer_column("predicted")
        self.guessed = self._cells(predicted) if predicted else None
        separator = reading.multi_label or (None if self.guessed is None else find_separator(self.guessed))
        if predicted and table.frame[predicted].dtype == pl.List:
            separator = separator or ";"
        self.labels = find_labels(table, replace(reading, multi_label=separator), self.guessed)
        if not (known := [each for each in (self.labels, self.guessed) if each is not None]):
            raise InputError(
                f"{table.name} has no column called predicted. Sort it with `sortal classify` first, "
                "or name its column of categories with --label."
            )
        cells = known[0].fill_null(known[1]) if len(known) > 1 else known[0]
        self.is_row = self._is_row(cells)
        if not self.is_row.any():
            raise InputError(f"{table.name} has no rows below its column names, so there is nothing to count.")
        if self.labels is not None and not separator:
            separator = ";" if len(reading.labels) > 1 and cells.str.contains(";").any() else find_separator(cells)
        feelings = self._answer_column("sentiments") or self._answer_column("sentiment")
        self.coding = Coding.of(
            self._without_blanks(cells), table.strings(feelings) if feelings else None, separator, categories
        )
        self.groupings = [self._grouping(by) for by in dict.fromkeys(question.by)]
        self.amounts = {name: self._amounts(name) for name in required_columns(table, question.sum, "--sum")}
        self.weights = None if question.weight is None else self._weights(self._column(question.weight, "--weight"))

    @cached_property
    def texts(self) -> pl.Series | None:
        """None if no column is clearly that of the texts."""
        reading = self.question.reading
        try:
            columns = text_columns(self.table, reading)
        except InputError:
            if reading.text:
                raise
            if not (columns := self._cited_columns()):
                return None
        first = self.table.strings(columns[0]).head(1_000)
        # Where the texts have been taken out, a column such as Region is the most like them.
        is_codes = first.n_unique() < len(first) / 10 and first.str.len_bytes().sum() < _SHORTEST_TEXTS * len(first)
        return None if is_codes and not reading.text else texts_of(self.table, columns)

    @cached_property
    def confidence(self) -> np.ndarray | None:
        column = self._answer_column("confidence")
        return as_amounts(self.table.frame[column]).fill_null(0).to_numpy() if column else None

    @cached_property
    def is_labelled(self) -> np.ndarray:
        return np.zeros(len(self.is_row), bool) if self.labels is None else self.labels.is_not_null().to_numpy()

    @cached_property
    def is_counted(self) -> np.ndarray:
        """The rows that shares are of."""
        return self.coding.is_answer[self.coding.answers] & self.is_row

    def _cited_columns(self) -> list[str]:
        """Among several columns of prose, the one that was sorted has the words that `because` gives."""
        if not (because := self._answer_column("because")):
            return []
        reasons = self.table.strings(because).head(_CITING_ROWS).str.replace_all(r"\(.*?\)|\[.*", "")
        words = reasons.str.to_lowercase().str.extract_all(r"\w{3,}").to_list()
        ours = {*earlier_answers(self.table), *columns_after_answers(self.table)}
        found = {
            cells.name: sum(
                word in cell
                for some, cell in zip(words, cells.head(_CITING_ROWS).fill_null("").str.to_lowercase(), strict=True)
                for word in some
            )
            for cells in self.table.frame
            if cells.dtype == pl.String and cells.name not in ours
        }
        best = max(found, key=found.__getitem__, default=None)
        return [best] if best and 3 * found[best] > sum(map(len, words)) else []

    def _answer_column(self, name: str) -> str | None:
        """Ours has a prefix if the table had a column of that name before it was sorted."""
        return find_column(self.table, f"sortal_{name}") or find_column(self.table, name)

    def _column(self, name: str, option: str) -> str:
        return find_column(self.table, name) or required_columns(self.table, [name], option)[0]

    def _values(self, column: str) -> pl.Series:
        """Not as a sheet shows them, which may be rounded."""
        return self.table.frame[column] if column in self.table.frame.columns else self.table.cells(column)

    def _cells(self, column: str) -> pl.Series:
        cells = self.table.cells(column)
        if cells.dtype == pl.List:
            cells = cells.cast(pl.List(pl.String)).list.join(self.question.reading.multi_label or ";")
        return as_strings(cells).str.strip_chars().replace("", None)

    def _is_row(self, cells: pl.Series) -> np.ndarray:
        """Rows that are empty throughout only space the others out."""
        is_row = cells.is_not_null().to_numpy(writable=True) | (self.table.frame.width == 1)
        for column in self.table.frame:
            if len(rows := np.flatnonzero(~is_row)):
                is_row[rows] = (as_strings(column.gather(rows)).str.strip_chars().fill_null("") != "").to_numpy()
        return is_row

    def _without_blanks(self, cells: pl.Series) -> pl.Series:
        if not cells.has_nulls():
            return cells
        silent = pl.Series(~self.is_row)
        if review := self._answer_column("review"):
            silent |= self.table.strings(review).is_in(_SAYS_NOTHING)
        blanks = pl.when(silent).then(pl.lit(NO_ANSWER)).otherwise(pl.lit(NO_CATEGORY))
        return pl.select(pl.lit(cells).fill_null(blanks)).to_series().rename(cells.name)

    def _grouping(self, by: str) -> Grouping:
        name, _, period = by.rpartition(":")
        if find_column(self.table, by) or not find_column(self.table, name):
            name = name if period.strip().lower() in PERIODS and not find_column(self.table, by) else by
            return Grouping.by_value(self.table.cells(self._column(name, "--by")))
        if (period := period.strip().lower()) not in PERIODS:
            raise InputError(f"{period!r} in --by {by} is no period. Give one of {', '.join(PERIODS)}.")
        cells = self._values(self._column(name, "--by"))
        dates = as_dates(cells, self.question.dates, only_year=period == "year")
        if unread := self._unread(cells, dates, "date"):
            if dates.null_count() == len(dates):
                raise InputError(f"{unread} Give a column of dates, or leave out :{period}.")
            self.notices.append(f"{unread} Such rows are counted under a blank date.")
        return Grouping.by_period(dates.rename(cells.name), period)

    def _numbers(self, column: str) -> tuple[pl.Series, str]:
        cells = self._values(column)
        numbers = as_amounts(cells, decimal_comma=self.table.dialect.separator == ";")
        return numbers, self._unread(cells, numbers, "number")

    def _amounts(self, column: str) -> np.ndarray:
        numbers, unread = self._numbers(column)
        if unread and numbers.null_count() == len(numbers):
            raise InputError(f"{unread} Give --sum a column of numbers.")
        if unread:
            self.notices.append(f"{unread} The sums leave out such cells.")
        return numbers.fill_null(0).to_numpy()

    def _weights(self, column: str) -> np.ndarray:
        weights = self._numbers(column)[0].fill_null(-1).to_numpy()
        if len(bad := np.flatnonzero((weights < 0) & self.is_row)):
            raise InputError(
                f"The weight in the column {column!r} is {self._listed(self._values(column), bad)}. "
                "Give every row a number, and none below 0."
            )
        if not weights[self.is_row].any():
            raise InputError(f"Every weight in the column {column!r} is 0. Give --weight another column.")
        return weights.clip(0)

    def _unread(self, cells: pl.Series, values: pl.Series, kind: str) -> str:
        """A sentence that names the cells which are filled, but gave no value."""
        nulls = values.is_null().arg_true()
        rows = nulls.filter(as_strings(cells.gather(nulls)).str.strip_chars() != "").to_numpy()
        what = f"a cell that is no {kind}" if len(rows) == 1 else f"{len(rows):,} cells that are no {kind}"
        return f"The column {cells.name!r} has {what}: {self._listed(cells, rows)}." if len(rows) else ""

    def _listed(self, cells: pl.Series, rows: np.ndarray) -> str:
        typed = as_strings(cells.gather(rows[:_NAMED_CELLS])).fill_null("").str.head(40)
        named = [
            f"{repr(cell) if cell.strip() else 'blank'} in row {self.table.row_numbers[row]}"
            for cell, row in zip(typed, rows, strict=False)
        ]
        return ", ".join(named) + f" and {len(rows) - len(named):,} more" * (len(rows) > len(named))
