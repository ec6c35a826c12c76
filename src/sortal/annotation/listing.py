"""The table of all rows: which of them pass a person's filters, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from sortal.annotation.editing import Editor
from sortal.annotation.project import Project
from sortal.annotation.refitting import Fit
from sortal.annotation.rows import Row, describe_rows, flagged
from sortal.annotation.similar import Likeness
from sortal.errors import InputError

_KEPT_LISTINGS, _MOST_VALUES = 8, 200


@dataclass(frozen=True)
class Query:
    """search : words that a text must all have, in any letter case
    category : a path, which takes in what is under it; "" for the rows that have none
    equals, contains : what the cell in `column` is, or has in it
    like : a row; the most similar come first, whatever `order` is
    among : the number of another listing, to keep to its rows
    """

    search: str = ""
    category: str | None = None
    show: Literal["all", "flagged", "clashing", "labelled", "unlabelled", "skipped", "teacher"] = "all"
    sentiment: str | None = None
    column: str | None = None
    equals: str | None = None
    contains: str = ""
    order: Literal["row", "least sure", "most sure"] = "row"
    like: int | None = None
    among: int | None = None


class Listing(NamedTuple):
    """It keeps its rows and its guesses, so what a person selects and accepts is what they saw."""

    rows: np.ndarray
    fit: Fit | None

    def selected(self, spans: Sequence[tuple[int, int]]) -> np.ndarray:
        """The rows at the places from each start up to its stop."""
        is_selected = np.zeros(len(self.rows), bool)
        for start, stop in spans:
            is_selected[start:stop] = True
        return self.rows[is_selected]


class Listings:
    """The few that were used last, by number."""

    def __init__(self, project: Project) -> None:
        self.project, self._numbers, self._likeness = project, count(), Likeness(project.examples.texts)
        self._kept: dict[int, Listing] = {}

    def __getitem__(self, number: int) -> Listing:
        with self.project.turn:
            if number not in self._kept:
                raise InputError("This list of rows is out of date. Clear the filters to get a new one.")
            self._kept[number] = self._kept.pop(number)
            return self._kept[number]

    def keep(self, listing: Listing) -> int:
        with self.project.turn:
            self._kept[number := next(self._numbers)] = listing
            if len(self._kept) > _KEPT_LISTINGS:
                del self._kept[next(iter(self._kept))]
            return number

    def add(self, query: Query) -> int:
        project = self.project
        passes = self._by_cells(query)
        with project.turn:
            fit = project.refitter.fit
            rows = np.flatnonzero(passes & self._by_answers(query, fit))
            is_guessed = ~(project.labels.is_labelled | project.labels.copies.is_empty)
        if query.among is not None:
            rows = np.intersect1d(rows, self[query.among].rows)
        if query.like is not None:
            with project.activity.doing("Finding similar rows"):
                part = advice.model.encoder if (advice := project.adviser.latest) else None
                rows = self._likeness.ranked(project.checked([query.like])[0], rows, part.encoder if part else None)
        elif query.order != "row" and fit:
            confidence = fit.learned.columns["confidence"].fill_null(0).to_numpy()[rows]
            rows = rows[np.lexsort((confidence if query.order == "least sure" else -confidence, ~is_guessed[rows]))]
        return self.keep(Listing(rows, fit))

    def page(self, number: int, start: int, stop: int) -> list[Row]:
        listing = self[number]
        with self.project.turn:
            return describe_rows(self.project, listing.fit, listing.rows[start:stop])

    def values(self, column: str) -> list[tuple[str, int]] | None:
        """A column's distinct cells with their counts, or None if they are too many to choose from."""
        counts = self._cells(column).rename("cell").value_counts()
        return counts.sort("cell").rows() if len(counts) <= _MOST_VALUES else None

    def _cells(self, column: str) -> pl.Series:
        if column not in self.project.other_columns:
            raise InputError(f"There is no column {column!r}. Reload the page.")
        return self.project.examples.table.strings(column).str.strip_chars()

    def _by_cells(self, query: Query) -> np.ndarray:
        passes = _has_words(self.project.examples.texts, query.search)
        if query.column is not None:
            cells = self._cells(query.column)
            passes &= _has_words(cells, query.contains) if query.equals is None else (cells == query.equals).to_numpy()
        return passes

    def _by_answers(self, query: Query, fit: Fit | None) -> np.ndarray:
        labels, shown = self.project.labels, self.project.shown(fit)

        def answered(column: str, value: str) -> np.ndarray:
            if not fit or column not in fit.learned.columns:
                return np.zeros(len(shown), bool)
            return (fit.learned.columns[column] == value).fill_null(False).to_numpy()

        passes = {
            "all": lambda: np.ones(len(shown), bool),
            "flagged": lambda: flagged(self.project, fit),
            "clashing": lambda: labels.meanings.is_label(labels.rows["rival"]),
            "labelled": lambda: labels.is_labelled,
            "unlabelled": lambda: ~labels.is_labelled,
            "skipped": lambda: labels.rows["skipped"],
            "teacher": lambda: answered("answered_by", "teacher") & ~labels.is_labelled,
        }[query.show]()
        if query.category:
            branch = Editor(labels.categories, None).existing(query.category)
            passes = passes & labels.meanings.has_any(shown, labels.categories.branch(branch))
        elif query.category == "":
            passes = passes & ~labels.meanings.has_any(shown)
        return passes & answered("sentiment", query.sentiment) if query.sentiment else passes


def _has_words(cells: pl.Series, words: str) -> np.ndarray:
    found = np.ones(len(cells), bool)
    for word in words.split():
        found &= cells.str.contains(f"(?i){pl.escape_regex(word)}").to_numpy()
    return found
