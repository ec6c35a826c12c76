"""A table that a person is labelling: what they can do to it, and the work that goes on behind them."""

import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from sortal.annotation.activity import Activity
from sortal.annotation.advising import Adviser
from sortal.annotation.categories import Categories
from sortal.annotation.editing import Editor, keeping_own_rows
from sortal.annotation.fitting import Recipe
from sortal.annotation.journal import Journal, Names, Step
from sortal.annotation.labels import Labels
from sortal.annotation.queue import Queue
from sortal.annotation.refitting import Fit, Refitter
from sortal.annotation.watching import Watcher
from sortal.codebook import Codebook
from sortal.errors import InputError
from sortal.tables.examples import Examples


class Project:
    """Its methods are safe to call from several threads, and none waits for a fit. Hold `turn` to read `labels`."""

    def __init__(
        self,
        examples: Examples,
        book: Codebook,
        other: str | None,
        journal: Journal,
        recipe: Recipe,
        activity: Activity,
    ) -> None:
        self.examples, self.activity = examples, activity
        categories = Categories.of(book).including([other] if other else [])
        others = [categories.number_of(other)] if other else []
        self.labels = Labels(examples, categories, journal, bool(recipe.separator))
        self.queue = Queue(self.labels, recipe.seed)
        self.refitter = Refitter(examples.texts, self.labels, recipe, others, activity)
        self.watcher = Watcher(self.refitter, self.queue)
        self.adviser = Adviser(self.refitter)
        self.turn = self.refitter.turn
        self.undone: list[Step] = []
        read = {*examples.text_columns, *examples.label_columns}
        self.other_columns = [name for name in examples.table.frame.columns if name not in read]

    @property
    def recipe(self) -> Recipe:
        return self.refitter.recipe

    def start(self) -> None:
        for keeper in (self.refitter, self.adviser, self.watcher):
            threading.Thread(target=keeper.keep_up, daemon=True).start()

    def close(self) -> None:
        self.refitter.close()

    def shown(self, fit: Fit | None) -> np.ndarray:
        """Each row's code as an export would have it: the answer of `fit`, or a label that it does not know yet."""
        codes = self.labels.rows["code"]
        if fit is None:
            return codes.copy()
        return np.where(self.labels.is_labelled & (codes != fit.snapshot.rows["code"]), codes, fit.guesses)

    def label(self, rows: Sequence[int] | np.ndarray, names: Sequence[str] | None, may_add: bool = False) -> str:
        """Give rows and their copies these categories, or no label for None. Returns what was done, as do the rest."""
        if names is not None and not self.recipe.separator and len(names) != 1:
            raise InputError(f"A text takes one category, not {len(names)}. For several, start with --multi-label.")
        with self.turn:
            editor, chosen = self._editor(), self.checked(rows)
            spelled = (
                None
                if names is None
                else tuple(dict.fromkeys(map(editor.usable if may_add else editor.existing, names)))
            )
            what = self._rows_in_words(chosen)
            listed = ", ".join(spelled or ["none of the categories"])
            summary = f"Cleared the label of {what}" if spelled is None else f"Saved {what} as {listed}"
            return self._add(self._labelling("label", summary, {spelled: chosen}))

    def accept(self, rows: Sequence[int] | np.ndarray, fit: Fit | None) -> str:
        """Make the answers that `fit` showed into labels. Of several rows, those with a label are left as they are."""
        with self.turn:
            labels, chosen, shown = self.labels, self.checked(rows), self.shown(fit)
            is_wanted = labels.meanings.is_label(shown)
            if len(chosen) > 1:
                is_wanted &= ~labels.copies.with_copies(labels.is_labelled) | (labels.rows["rival"] > 0)
            chosen = chosen[is_wanted[chosen]]
            if not len(chosen):
                raise InputError("There is no guess to accept: these rows have labels already, or no category.")
            groups, names = defaultdict(list), labels.names
            for row in chosen[np.unique(labels.copies.groups[chosen], return_index=True)[1]].tolist():
                groups[names[shown[row]]].append(row)
            return self._add(self._labelling("accept", f"Accepted {self._rows_in_words(chosen)}", groups))

    def skip(self, row: int) -> str:
        with self.turn:
            what = self._rows_in_words(self.checked([row]))
            return self._add(Step("skip", f"Skipped {what}", skipped=self.labels.copies.digests[row]))

    def edit(self, change: Callable[[Editor], Step]) -> str:
        with self.turn:
            return self._add(change(self._editor()))

    def undo(self) -> tuple[str, int | None]:
        """Also returns the row, if the step was about one text."""
        with self.turn:
            step, rows = self.labels.undo()
            self.undone.append(step)
            self.turn.notify_all()
            is_single = step.action != "edit" and len(self.labels.copies.digests_of(rows)) == 1
            return f"Undone: {step.summary}", int(rows[0]) if is_single else None

    def redo(self) -> str:
        with self.turn:
            if not self.undone:
                raise InputError("There is nothing to redo.")
            *rest, step = self.undone
            summary, self.undone = self._add(step), rest
            return summary

    def checked(self, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        if not len(rows):
            raise InputError("No row is selected. Select some first.")
        for row in (np.min(rows), np.max(rows)):
            if not 0 <= row < len(self.examples.texts):
                raise InputError(f"There is no row {row}. Reload the page.")
        return np.asarray(rows)

    def _editor(self) -> Editor:
        return Editor(self.labels.categories, self.recipe.separator)

    def _labelling(self, action: Any, summary: str, groups: Mapping[Names | None, Any]) -> Step:
        copies, labels = self.labels.copies, []
        for names, rows in groups.items():
            if digests := copies.digests_of(np.asarray(rows)[~copies.is_empty[rows]]):
                labels.append((names, digests))
        if not labels:
            raise InputError("A row with no text cannot be labelled: its label would go to every empty row.")
        return Step(action, summary, labels, self.labels.file_labels(each for _, own in labels for each in own))

    def _add(self, step: Step) -> str:
        if self.refitter.is_closed:
            raise InputError("This table has been closed. Reload the page.")
        self.labels.add(step := keeping_own_rows(step, self.labels))
        self.undone = []
        self.turn.notify_all()
        return step.summary

    def _rows_in_words(self, rows: np.ndarray) -> str:
        return f"row {self.examples.table.row_numbers[rows[0]]}" if len(rows) == 1 else f"{len(rows):,} rows"
