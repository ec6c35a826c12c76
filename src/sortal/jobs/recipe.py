"""The command line's settings, as the recipe that a labelling project fits by."""

from dataclasses import dataclass
from typing import Any

import polars as pl

import sortal
from sortal.codebook import Codebook
from sortal.inference import Answers, Model
from sortal.jobs.answers import Tally, with_answers
from sortal.jobs.settings import Settings
from sortal.tables.table import Table


@dataclass(frozen=True)
class SettingsRecipe:
    settings: Settings

    @property
    def separator(self) -> str | None:
        return self.settings.reading.multi_label

    @property
    def seed(self) -> int:
        return self.settings.seed

    def classifier(self, book: Codebook, other: str | None) -> Any:
        classifier = self.settings.estimator().set_params(categories=book or None)
        return classifier.set_params(other=other) if self.settings.other else classifier

    def themes(self, texts: pl.Series, count: int | None, known: Codebook) -> Codebook:
        chosen = self.settings.estimator().get_params()
        return sortal.discover(
            texts, count, known, language=chosen["language"], encoder=chosen.get("encoder") or "auto"
        )

    def columns(self, answers: Answers, model: Model) -> pl.DataFrame:
        """The answers are added to a table of no columns of its own, so that each has its usual name."""
        table = Table.of("", pl.DataFrame({"": pl.repeat("", len(answers.category), eager=True)}))
        return with_answers(table, [""], answers, model.categories, self.separator, Tally()).added.drop("because")
