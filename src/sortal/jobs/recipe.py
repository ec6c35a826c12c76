"""The command line's settings, as the recipe that a labelling project fits by."""

from dataclasses import dataclass
from typing import Any

import polars as pl

import sortal
from sortal.annotation.fitting import Snapshot
from sortal.codebook import Codebook
from sortal.estimator.taught import TeacherAnswers
from sortal.inference import Answers, Model
from sortal.jobs.answers import DEFAULT_SEPARATOR, answer_series
from sortal.jobs.settings import Settings
from sortal.teaching.address import Address


@dataclass(frozen=True)
class SettingsRecipe:
    settings: Settings

    @property
    def separator(self) -> str | None:
        return self.settings.reading.multi_label

    @property
    def seed(self) -> int:
        return self.settings.seed

    def classifier(self, snapshot: Snapshot | None) -> Any:
        book, other = (snapshot.categories.codebook(), snapshot.other) if snapshot else (None, None)
        classifier = self.settings.estimator().set_params(categories=book or None)
        if snapshot and snapshot.taught:
            classifier.set_params(teacher=snapshot.taught)
        return classifier.set_params(other=other) if self.settings.other else classifier

    @property
    def teacher(self) -> str | None:
        teacher = self.settings.teaching.get("teacher")
        return teacher and f"{teacher.model} at {Address(teacher.url).host}"

    def ask(self, texts: pl.Series, snapshot: Snapshot) -> TeacherAnswers:
        return self.settings.taught(self.classifier(snapshot), texts, snapshot.cells(bool(self.separator))).teacher

    def themes(self, texts: pl.Series, count: int | None, known: Codebook) -> Codebook:
        chosen = self.settings.estimator().get_params()
        options = {"language": chosen["language"], "encoder": chosen.get("encoder", "auto"), **self.settings.teaching}
        return sortal.discover(texts, count, known, **options)

    def columns(self, answers: Answers, model: Model) -> pl.DataFrame:
        series = answer_series(answers, model.categories, self.separator or DEFAULT_SEPARATOR)
        return pl.DataFrame(series).drop("because")
