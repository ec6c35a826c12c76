"""A sitting of labelling by hand: what to show next, a model that keeps up, and the export."""

import threading
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from sortal.annotation.journal import Journal
from sortal.annotation.ledger import Ledger
from sortal.errors import InputError, SortalError
from sortal.files import StrPath
from sortal.jobs.answers import Tally, with_answers
from sortal.jobs.evaluating import category_names
from sortal.jobs.refitting import Fit, Refitter
from sortal.jobs.settings import Settings
from sortal.progress import log
from sortal.reports.highlights import Piece, highlighted
from sortal.tables.streams import is_standard_input
from sortal.tables.table import Addition
from sortal.tables.writing import check_output, check_table_output, write_table

_LONGEST_SHOWN, _EXCERPT, _MOST_FOUND = 20_000, 160, 50


class Card(NamedTuple):
    """One text, as it is put to the person. `choices` has every category with its probability, likeliest first."""

    row: int
    number: int
    pieces: list[Piece]
    choices: list[tuple[str, float | None]]
    review: str
    label: tuple[str, ...] | None


class Labelling:
    """Safe to call from several threads. Only `export` and `close` ever wait for a fit."""

    def __init__(self, path: StrPath, output: Path, settings: Settings) -> None:
        if is_standard_input(output):
            raise InputError("Labels are kept beside the output, so it must be a file. Give -o a name.")
        journal_path = output.with_name(f"{output.name}.labels.jsonl")
        check_table_output(output, [path, *settings.files])
        check_output(journal_path, [path, *settings.files])
        self.output, self.examples, self._separator = output, settings.read(path), settings.reading.multi_label
        named = category_names(self.examples, settings)
        self.ledger = Ledger(self.examples, named, Journal(journal_path), self._separator)
        self._shuffled = np.random.default_rng(settings.seed).permutation(len(self.examples.texts))
        self._refitter = Refitter(self.examples.texts, settings)
        self._fit: Fit | None = None
        self._notice = ""
        self._moved: float | None = None
        # Changes to the labels are counted, and so are those that the model and the output have caught up with.
        self._changes = self._fitted = 0
        self._exported = -bool(self.ledger.journal.decisions)
        self._closing = False
        self._turn, self._exporting = threading.Condition(), threading.Lock()

    def __enter__(self) -> Self:
        self._refit()
        if self._fit is None:
            self._refitter.check_settings()
            log.info(self._notice)
        threading.Thread(target=self._keep_up, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_refitting()
        self._refitter.close()

    def next_card(self) -> Card | None:
        """The most helpful open text. If a person outruns the suggestions, a random one."""
        with self._turn:
            rows = np.append(np.array(self._fit.suggested if self._fit else [], int), self._shuffled)
            rows = rows[self.ledger.is_open[rows]]
        return self.card(int(rows[0])) if len(rows) else None

    def card(self, row: int) -> Card:
        text = self.examples.texts[self._checked(row)]
        with self._turn:
            fit, label, categories = self._fit, self.ledger.labels[row], self.ledger.categories
        evidence, review, odds = [], "", {}
        if fit:
            shown = [text[:_LONGEST_SHOWN]]
            (prediction,) = fit.model.explain(shown)
            evidence, review = prediction.evidence, prediction.review
            odds = dict(zip(fit.model.categories, fit.model.probabilities(shown)[0].tolist(), strict=True))
        choices = [(name, odds.get(name)) for name in sorted(categories, key=lambda name: -odds.get(name, 0))]
        number = int(self.examples.table.row_numbers[row])
        return Card(row, number, highlighted(text, evidence, _LONGEST_SHOWN), choices, review, label)

    def label(self, row: int, categories: list[str]) -> None:
        with self._turn:
            self.ledger.label(self._checked(row), categories)
            self._changed()

    def skip(self, row: int) -> None:
        with self._turn:
            self.ledger.skip(self._checked(row))

    def undo(self) -> Card:
        with self._turn:
            row = self.ledger.undo()
            self._changed()
        return self.card(row)

    def search(self, query: str) -> dict[str, Any]:
        """The rows that have every word of `query`, in any letter case."""
        texts, patterns = self.examples.texts, [f"(?i){pl.escape_regex(word)}" for word in query.split()] or ["$^ "]
        rows = np.flatnonzero(np.all([texts.str.contains(pattern).to_numpy() for pattern in patterns], axis=0))
        shown = rows[:_MOST_FOUND]
        excerpts = (
            texts.gather(shown).str.extract(rf"(?s)(\b.{{0,40}}{patterns[0]}.*|{patterns[0]}.*)").str.head(_EXCERPT)
        )
        pairs = zip(shown.tolist(), excerpts, strict=True)
        return {
            "count": len(rows),
            "rows": [{"row": at, "text": text, "label": self.ledger.labels[at]} for at, text in pairs],
        }

    def progress(self) -> dict[str, Any]:
        with self._turn:
            ledger, guessed = self.ledger, {}
            if self._fit:
                names = self._fit.model.categories
                counts = np.bincount(self._fit.guesses[ledger.is_open] + 1, minlength=len(names) + 1)[1:]
                guessed = dict(zip(names, counts.tolist(), strict=True))
            return {
                "file": Path(self.examples.table.name).name,
                "output": self.output.name,
                "multi_label": bool(self._separator),
                "rows": len(ledger.labels),
                "labelled": ledger.labelled,
                "categories": [(name, ledger.counts[name], guessed.get(name, 0)) for name in ledger.categories],
                "can_undo": ledger.can_undo,
                "fitting": self._fitted < self._changes,
                "moved": self._moved,
                "notice": self._notice,
            }

    def export(self) -> Tally | None:
        """Write the table with its labels and answers. If there can be no model yet, with its labels only."""
        with self._exporting:
            with self._turn:
                changes, cells, column = self._changes, self.ledger.cells(), self._label_column()
            examples, tally = self.examples, Tally()
            try:
                answers, categories = self._refitter.answer(cells)
                added = with_answers(examples.table, examples.text_columns, answers, categories, self._separator, tally)
                columns = [column, *added.added]
            except InputError:
                columns = [column]
            write_table([Addition(examples.table, pl.DataFrame(columns))], self.output)
            self._exported = changes
            return tally if tally.rows else None

    def finish(self) -> bool:
        """Stop refitting, and say whether there are labels that the output does not have yet."""
        self._stop_refitting()
        return self._exported < self._changes

    def _checked(self, row: int) -> int:
        if not 0 <= row < len(self.examples.texts):
            raise InputError(f"There is no row {row}. Reload the page.")
        return row

    def _label_column(self) -> pl.Series:
        """The file's own labels as typed, and the person's. A separator alone means none of the categories."""
        name, ledger, separator = self.examples.label_column, self.ledger, self._separator or ""
        table = self.examples.table
        if name is None:
            name = next(
                each
                for each in ("label", "category", "sortal_label")
                if each not in map(str.lower, table.frame.columns)
            )
            cells: list[Any] = [None] * len(ledger.labels)
        else:
            cells = (
                table.strings(name).str.replace_all("\n", separator or "\n", literal=True).replace("", None).to_list()
            )
        for row, (label, given) in enumerate(zip(ledger.labels, ledger.given, strict=True)):
            if label is not None and label != given:
                cells[row] = separator.join(label) or separator
        return pl.Series(name, cells, pl.String)

    def _changed(self) -> None:
        self._changes += 1
        self._turn.notify_all()

    def _stop_refitting(self) -> None:
        with self._turn:
            self._closing = True
            self._turn.notify_all()

    def _keep_up(self) -> None:
        while True:
            with self._turn:
                self._turn.wait_for(lambda: self._closing or self._fitted < self._changes)
                if self._closing:
                    return
            self._refit()

    def _refit(self) -> None:
        with self._turn:
            changes, cells, open_rows = self._changes, self.ledger.cells(), np.flatnonzero(self.ledger.is_open)
            is_early = len(self.ledger.categories) < (1 if self._separator else 2)
        fit, notice, moved = self._fit, "", None
        try:
            fit = self._refitter.fit(cells, open_rows)
        except (SortalError, OSError, MemoryError) as error:
            notice = "Suggestions start once there are two categories." if is_early else f"Not learning yet. {error}"
        if fit and self._fit and fit is not self._fit and len(open_rows):
            before, after = (np.append(each.model.classes, "")[each.guesses[open_rows]] for each in (self._fit, fit))
            moved = float(np.mean(before != after))
        with self._turn:
            self._fit, self._fitted, self._notice, self._moved = fit, changes, notice, moved
