"""A model's answers as `sortal predict` gives them, for texts that come from a program and not from a file."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from sortal.forks import check_polars
from sortal.inference import Answers, Model
from sortal.jobs.answers import DEFAULT_SEPARATOR, answer_series
from sortal.jobs.remembering import Remembered
from sortal.tables.header import ANSWER_COLUMNS
from sortal.tables.messages import own_words_of


@dataclass(frozen=True)
class Served:
    """A model, with the options that it was trained with."""

    model: Model
    min_confidence: float
    separator: str

    @classmethod
    def of(cls, model: Model) -> "Served":
        remembered = Remembered.of(model)
        return cls(model, remembered.min_confidence, remembered.reading.multi_label or DEFAULT_SEPARATOR)

    def answer(self, texts: Any, n_jobs: int | None = None) -> Answers:
        return self.model.answer(texts, self.min_confidence, n_jobs)

    def columns(self, answers: Answers) -> dict[str, pl.Series]:
        check_polars("build the answer columns")
        return answer_series(answers, self.model.categories, self.separator)

    def records(self, texts: list[str | None], explain: bool = False) -> list[dict[str, Any]]:
        """A dictionary of JSON values for each text."""
        given = [text or "" for text in texts]
        read = [text.strip() for text in own_words_of(given)]
        fields = self._fields(self.answer(read))
        records = [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]
        if explain:
            for record, text, own, explained in zip(records, given, read, self.model.explain(read), strict=True):
                if (shift := text.find(own)) < 0:
                    record["text"], shift = own, 0
                record["evidence"] = [
                    item._asdict() | {"start": item.start + shift, "end": item.end + shift}
                    for item in explained.evidence
                ]
        return records

    def _fields(self, answers: Answers) -> dict[str, list[Any]]:
        places, categories = answers.category.tolist(), self.model.categories
        if answers.chosen is not None:
            places = np.where(answers.chosen.any(1), places, -1).tolist()
        fields: dict[str, list[Any]] = {
            "category": [categories[place] if place >= 0 else None for place in places],
            "confidence": [round(confidence, 4) for confidence in answers.confidence.tolist()],
            "because": answers.because.tolist(),
            "review": answers.review.tolist(),
        }
        if answers.chosen is not None:
            fields["categories"] = [self.model.classes[chosen].tolist() for chosen in answers.chosen]
        if answers.levels is not None or answers.sentiment is not None:
            columns = self.columns(answers)
            fields |= {name: cells.to_list() for name, cells in columns.items() if name not in ANSWER_COLUMNS}
            if answers.chosen is None and answers.levels is not None:  # a toss-up stops at the parent
                fields["category"] = columns["predicted"].to_list()
        return fields
