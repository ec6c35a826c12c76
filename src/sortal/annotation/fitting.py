"""The fits that run in the second process, and what they are given."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import polars as pl

from sortal.annotation.categories import Categories
from sortal.annotation.journal import Names
from sortal.codebook import Codebook
from sortal.estimator.taught import TeacherAnswers
from sortal.inference import Answers, Model

_SUGGESTIONS = 50


class Recipe(Protocol):
    """How a table is to be sorted. It can be pickled."""

    @property
    def separator(self) -> str | None:
        """What stands between a row's categories, or None if it has only one."""

    @property
    def seed(self) -> int: ...

    def classifier(self, snapshot: "Snapshot | None") -> Any:
        """A classifier that is ready to fit, with the codebook of `snapshot`."""

    @property
    def teacher(self) -> str | None:
        """Which language model may be asked, and where."""

    def ask(self, texts: pl.Series, snapshot: "Snapshot") -> TeacherAnswers:
        """Spend the teacher's budget. Nothing else here asks it for labels."""

    def themes(self, texts: pl.Series, count: int | None, known: Codebook) -> Codebook:
        """The themes of `texts` that `known` lacks."""

    def columns(self, answers: Answers, model: Model) -> pl.DataFrame:
        """`predicted`, `confidence` and the rest, as an output has them."""


class Snapshot(NamedTuple):
    """The labels and the codebook at one revision of the journal."""

    revision: int
    categories: Categories
    other: str | None
    rows: np.ndarray  # as `Labels.rows`
    names: Sequence[Names | None]  # per code
    is_open: np.ndarray
    taught: TeacherAnswers | None

    def part(self, rows: np.ndarray) -> "Snapshot":
        return self._replace(rows=self.rows[rows], is_open=self.is_open[rows])

    def cells(self, multi_label: bool) -> list[Any]:
        """The labels as a classifier takes them."""
        cells = [names if names is None else list(names) if multi_label else names[0] for names in self.names]
        return [cells[code] for code in self.rows["code"].tolist()]


class Learned(NamedTuple):
    model: Model
    answers: Answers
    columns: pl.DataFrame
    suggested: np.ndarray  # rows, most helpful first


def learn(recipe: Recipe, texts: pl.Series, snapshot: Snapshot) -> Learned:
    """Every row's answer as `classify` gives it, and the rows to ask about next."""
    classifier = recipe.classifier(snapshot)
    answers = classifier.fit_answer(texts, snapshot.cells(bool(recipe.separator)))
    model = classifier.model_
    return Learned(model, answers, recipe.columns(answers, model), _suggested(classifier, texts, snapshot))


def advise(recipe: Recipe, texts: pl.Series, snapshot: Snapshot) -> tuple[Model, np.ndarray]:
    """The model and the rows to ask about next, with no answers."""
    classifier = recipe.classifier(snapshot).fit(texts, snapshot.cells(bool(recipe.separator)))
    return classifier.model_, _suggested(classifier, texts, snapshot)


def _suggested(classifier: Any, texts: pl.Series, snapshot: Snapshot) -> np.ndarray:
    open_rows = np.flatnonzero(snapshot.is_open)
    return open_rows[classifier.suggest(texts.gather(open_rows), _SUGGESTIONS)]


def guess(recipe: Recipe, snapshot: Snapshot, texts: pl.Series, cells: list[Any], asked: np.ndarray) -> list[Names]:
    """The categories that a fit on `texts` gives to those at the places `asked`."""
    model = recipe.classifier(snapshot).fit(texts, cells).model_
    predicted = model.predict(texts.gather(asked))
    return [tuple(each) if model.multi_label else (each,) for each in predicted]


def try_recipe(recipe: Recipe) -> None:
    """Raise what no label could mend, such as a thesaurus that cannot be read."""
    recipe.classifier(None).fit(["bread and butter", "buses and trains"], ["food", "travel"])
