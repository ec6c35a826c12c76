"""A classifier that keeps up with a person's labels, on a thread of its own."""

import threading
from typing import NamedTuple

import numpy as np
import polars as pl

from sortal.annotation.activity import Activity
from sortal.annotation.categories import Categories
from sortal.annotation.fitting import Learned, Recipe, Snapshot, learn
from sortal.annotation.labels import Labels
from sortal.annotation.teaching import Teaching
from sortal.annotation.worker import Worker
from sortal.errors import InputError, SortalError, TeacherError
from sortal.estimator.taught import TeacherAnswers
from sortal.progress import log

_LARGE_BYTES, _LONGEST_READ = 1_000_000, 1_000


class Fit(NamedTuple):
    snapshot: Snapshot
    learned: Learned
    guesses: np.ndarray  # per row, the code of its `predicted`
    moved: float | None  # the share of the open rows whose guess differs from that of the fit before


class Refitter:
    """Read its attributes, and change `labels`, only while holding `turn`; then notify that.

    fit : the latest, or None if that failed, and then `notice` says why
    revision : the journal's when the latest fit began
    teacher_fault : why the teacher gave no answers when it was last asked
    """

    def __init__(self, texts: pl.Series, labels: Labels, recipe: Recipe, other: list[int], activity: Activity) -> None:
        """`other` has the number of the catch-all category, if one was named."""
        self.texts, self.labels, self.recipe, self._other, self.activity = texts, labels, recipe, other, activity
        self.worker, self.turn = Worker(), threading.Condition()
        # Sorting every row of a large table takes minutes, which the shorter work for `worker` must not wait for.
        self.is_large = texts.str.len_bytes().clip(0, _LONGEST_READ).sum() > _LARGE_BYTES
        self._sorter = Worker() if self.is_large else self.worker
        self.fit: Fit | None = None
        self.notice, self.revision, self.is_closed = "", -1, False
        journal, self._teaching = labels.journal, None
        if recipe.teacher and journal.teaching:
            then = labels.categories_after(journal.steps_before_teaching)
            self._teaching = Teaching.from_record(journal.teaching, then)
        self._wants_teacher, self.teacher_fault = bool(recipe.teacher) and not self._teaching, ""
        self._followed: Teaching | None = None  # the same, under the names of a later codebook

    @property
    def is_behind(self) -> bool:
        return self.revision < self.labels.journal.revision

    def can_sort(self, categories: Categories) -> bool:
        return len(categories.leaves) >= (1 if self.recipe.separator else 2)

    def snapshot(self) -> Snapshot:
        with self.turn:
            labels, other = self.labels, next(iter(self.labels.categories.names_of(self._other)), None)
            revision = labels.journal.revision
            rows, names = labels.rows.copy(), [*labels.names]
            return Snapshot(revision, labels.categories, other, rows, names, labels.is_open, self._taught())

    def keep_up(self) -> None:
        """Refit after each change, until closed."""
        while True:
            with self.turn:
                self.turn.wait_for(lambda: self.is_closed or self.is_behind or self._wants_teacher)
                if self.is_closed:
                    return
                snapshot, asks = self.snapshot(), self._wants_teacher
            self._refit(snapshot, asks)

    def caught_up(self) -> Fit | None:
        """Wait for a fit that knows every change made before this call."""
        with self.turn:
            wanted = self.labels.journal.revision
            self.turn.wait_for(lambda: self.is_closed or self.revision >= wanted)
            if self.is_closed:
                raise SortalError("This table has been closed. Open it again; your labels are safe.")
            return self.fit

    @property
    def teacher_to_ask(self) -> str | None:
        """The teacher, if there is one and it has not answered for the categories as they now are."""
        if self.can_sort(self.labels.categories) and not self._wants_teacher and not self._taught():
            return self.recipe.teacher
        return None

    def ask_teacher(self) -> None:
        """Have the next fit ask the teacher. Only the first does so unbidden, or each edit would cost the budget."""
        with self.turn:
            if not self.recipe.teacher:
                raise InputError("There is no teacher. Start sortal again with --teacher and --teacher-model.")
            self.labels.journal.note_asking()
            self._wants_teacher, self.teacher_fault = True, ""
            self.turn.notify_all()

    def close(self) -> None:
        with self.turn:
            self.is_closed = True
            self.turn.notify_all()
        self.worker.close()
        self._sorter.close()

    def _refit(self, snapshot: Snapshot, asks: bool) -> None:
        fit, notice = None, "Sorting starts once there are two categories."
        try:
            if self.can_sort(snapshot.categories):
                if asks:
                    snapshot = self._ask_teacher(snapshot)
                with self.activity.doing("Learning" if self.fit else "Sorting the rows"):
                    learned = self._sorter.call(learn, self.recipe, self.texts, snapshot)
                    learned.model.explain(["ready"])  # builds its index now, and not at the next key
                fit, notice = self._fit_of(snapshot, learned), ""
        except (SortalError, OSError, MemoryError) as error:
            notice = f"Nothing can be sorted yet. {error}"
        except Exception as error:  # were this thread to end, every export would wait for ever
            log.exception("The fit failed: %r", error)
            notice = f"The fit failed, but your labels are safe: {error!r}"
        with self.turn:
            self.fit, self.notice, self.revision = fit, notice, snapshot.revision
            self._wants_teacher &= not asks
            self.turn.notify_all()

    def _ask_teacher(self, snapshot: Snapshot) -> Snapshot:
        """Returns a newer snapshot, with the answers."""
        try:
            with self.activity.doing("Asking the teacher"):
                answers = self.worker.call(self.recipe.ask, self.texts, snapshot)
        except TeacherError as error:  # the table can still be sorted without it
            self.teacher_fault = str(error)
            log.info(self.teacher_fault)  # a warning would stay on the page after the teacher has answered
            return snapshot
        teaching = Teaching(snapshot.categories, snapshot.categories.leaves, answers)
        with self.turn:
            self.labels.journal.note_teaching(teaching.following(self.labels.categories).record())
            self._teaching, self._followed = teaching, None
            return self.snapshot()

    def _taught(self) -> TeacherAnswers | None:
        if not self._teaching:
            return None
        if not self._followed or self._followed.categories is not self.labels.categories:
            self._followed = self._teaching.following(self.labels.categories)
        return self._followed.answers if self._followed.is_current else None

    def _fit_of(self, snapshot: Snapshot, learned: Learned) -> Fit:
        predicted = learned.columns["predicted"].cast(pl.String)
        cells = predicted.drop_nulls().unique().to_list()
        with self.turn:
            codes = [
                self.labels.code_of(self._names_in(cell, snapshot.categories), snapshot.categories) for cell in cells
            ]
        guesses = predicted.replace_strict(cells, codes, default=0, return_dtype=pl.Int32).to_numpy()
        is_comparable = self.fit and self.fit.snapshot.categories is snapshot.categories and snapshot.is_open.any()
        moved = float(np.mean((guesses != self.fit.guesses)[snapshot.is_open])) if self.fit and is_comparable else None
        return Fit(snapshot, learned, guesses, moved)

    def _names_in(self, cell: str, categories: Categories) -> list[str]:
        names = [cell] if cell in categories else cell.split(self.recipe.separator)
        return [name for name in names if name in categories]
