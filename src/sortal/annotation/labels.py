"""Which rows have which labels: those that came in the file, overlaid with the steps in a journal."""

from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sortal.annotation.categories import Categories
from sortal.annotation.codes import CodeMeanings
from sortal.annotation.copies import Copies
from sortal.annotation.journal import Journal, Names, Step
from sortal.errors import InputError
from sortal.progress import log
from sortal.tables.examples import Examples
from sortal.tables.header import name_key


class Source(IntEnum):
    """How a row came by its label."""

    FILE = 0
    READ = 1  # given to this text alone
    BULK = 2  # given to a whole selection, perhaps unseen
    ACCEPTED = 3  # the classifier's own answer, accepted for a whole selection
    SPLIT = 4  # given to a category that has been split since


# `step` counts from 1. `rival` is the code of the label that lost, where the file and the page disagree.
_ROW = np.dtype([("code", "i4"), ("source", "i1"), ("step", "i4"), ("rival", "i4"), ("skipped", "?")])


class _Before(NamedTuple):
    """What a step replaced."""

    categories: Categories
    rows: np.ndarray
    records: np.ndarray


class Labels:
    """A label holds for every copy of its text. A step costs only as much as the rows that it touches.

    A *code* stands for a set of categories, whatever they come to be called, and 0 for no label.

    rows : a record for each row
    given : each row's code in the file
    """

    def __init__(self, examples: Examples, categories: Categories, journal: Journal, multi_label: bool) -> None:
        self.journal, self.multi_label, self.copies = journal, multi_label, Copies(examples.typed_texts)
        self.in_file = _in_file(examples)
        distinct = {cell for cell in self.in_file if cell is not None}
        self.categories = categories.including(sorted({name for cell in distinct for name in cell}, key=name_key))
        self._codes: dict[tuple[int, ...] | None, int] = {None: 0}
        self._meanings = CodeMeanings(self.categories)
        codes = {None: 0} | {cell: self.code_of(cell) for cell in distinct}
        self.given = np.array([codes[cell] for cell in self.in_file], np.int32)
        self.rows = np.zeros(len(self.in_file), _ROW)
        self.rows["code"] = self.given
        self._history: list[_Before] = []
        for step in journal.steps:
            self._apply(step)
        mentioned = {digest for step in journal.steps for _, digests in step.labels for digest in digests}
        if lost := len(mentioned - self.copies.rows.keys()):
            log.warning(f"{lost:,} texts in {journal.path} are not in {examples.table.name}. Their labels go unused.")

    def add(self, step: Step) -> None:
        self.journal.add(step)
        self._apply(step)

    def categories_after(self, steps: int) -> Categories:
        return self._history[steps].categories if steps < len(self._history) else self.categories

    def undo(self) -> tuple[Step, np.ndarray]:
        """Take back the last step, and return it with the rows that it changed."""
        if not self.journal.steps:
            raise InputError("There is nothing to undo.")
        step = self.journal.steps[-1]
        self.journal.undo()
        self.categories, rows, records = self._history.pop()
        self.rows[rows] = records
        return step, rows

    def file_labels(self, digests: Iterable[str]) -> dict[str, list[list[str]]]:
        """What the file says of those of these texts that it has labels for."""
        found: dict[str, set[Any]] = {}
        rows = self.copies.rows_of(digests)
        for row in rows[self.given[rows] > 0].tolist():
            found.setdefault(self.copies.digests[row], set()).add(self.in_file[row])
        return {digest: sorted(map(list, labels)) for digest, labels in found.items()}

    def code_of(self, names: Iterable[str], categories: Categories | None = None) -> int:
        """The code of the categories that have these names now, or had them in `categories`."""
        numbers = tuple(map((categories or self.categories).number_of, names))
        return self._codes.setdefault(numbers, len(self._codes))

    @property
    def meanings(self) -> CodeMeanings:
        if self._meanings.categories is not self.categories:
            self._meanings = CodeMeanings(self.categories)
        self._meanings.extend(self._codes)
        return self._meanings

    @property
    def names(self) -> list[Names | None]:
        return self.meanings.names

    @property
    def is_labelled(self) -> np.ndarray:
        return self.meanings.is_label(self.rows["code"])

    @property
    def is_read(self) -> np.ndarray:
        """Which rows have a label that a person chose for that very text."""
        return self.is_labelled & (self.rows["source"] <= Source.READ)

    @property
    def is_open(self) -> np.ndarray:
        """Which rows have a text that has yet to be labelled or skipped."""
        is_settled = self.is_labelled & (self.rows["source"] != Source.SPLIT)
        return ~(self.copies.with_copies(is_settled) | self.rows["skipped"] | self.copies.is_empty)

    def _apply(self, step: Step) -> None:
        earlier, self.categories = self.categories, self.categories.after(step)
        split, skipped = self._split_since(earlier), self.copies.rows_of(filter(None, [step.skipped]))
        labelled = [self.copies.rows_of(digests) for _, digests in step.labels]
        rows = np.concatenate([split, skipped, *labelled])
        self._history.append(_Before(earlier, rows, self.rows[rows]))
        self.rows["source"][split] = Source.SPLIT
        self.rows["skipped"][skipped] = True
        is_single = sum(len(digests) for _, digests in step.labels) == 1
        source = Source.READ if is_single else Source.ACCEPTED if step.action == "accept" else Source.BULK
        for (names, _), own in zip(step.labels, labelled, strict=True):
            if names is not None and not self.multi_label and len(names) != 1:
                raise InputError(f"{self.journal.path} was made with --multi-label. Give that option again.")
            self.rows[own] = (0 if names is None else self.code_of(names), source, len(self._history), 0, False)
            self._mind_the_file(step, own[self.given[own] > 0])

    def _split_since(self, earlier: Categories) -> np.ndarray:
        """The rows whose label had nothing under it, and now has."""
        if earlier is self.categories:
            return np.zeros(0, int)
        were_leaves = [number for number in map(earlier.number_of, earlier.leaves) if number in self.categories.entries]
        parents = set(self.categories.names_of(were_leaves)) - set(self.categories.leaves)
        return np.flatnonzero(self.meanings.has_any(self.rows["code"], parents)) if parents else np.zeros(0, int)

    def _mind_the_file(self, step: Step, rows: np.ndarray) -> None:
        """A label that was typed into the file after `step` wins. If it is not known which came later, `step` does."""
        names = self.names if len(rows) else []
        for row in rows.tolist():
            on_page, in_file = self.rows["code"][row], self.given[row]
            if set(names[on_page] or ()) == set(names[in_file] or ()):
                continue
            if step.in_file is None:
                self.rows["rival"][row] = in_file
            elif _keys(self.in_file[row] or ()) not in map(_keys, step.in_file.get(self.copies.digests[row], ())):
                self.rows[row] = (in_file, Source.FILE, len(self._history), on_page, False)


def file_as_step(examples: Examples) -> Step:
    """The labels that came in a file, for the journal of another table."""
    copies, texts = Copies(examples.typed_texts), dict[Names | None, list[str]]()
    for names, digest, is_empty in zip(_in_file(examples), copies.digests, copies.is_empty, strict=True):
        if names is not None and not is_empty:
            texts.setdefault(names, []).append(digest)
    return Step("label", f"Took the labels of {Path(examples.table.name).name}", list(texts.items()), {})


def _in_file(examples: Examples) -> list[Names | None]:
    cells = examples.labels or [None] * len(examples.texts)
    return [cell if cell is None else (cell,) if isinstance(cell, str) else tuple(cell) for cell in cells]


def _keys(names: Iterable[str]) -> set[str]:
    return set(map(name_key, names))
