"""What a model says about texts: one object per text, or columns for many."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sortal.text.strings import Strings


class NamedConcept(str):
    """A concept's name, with its thesaurus `id`. It is all that a model keeps of a concept."""

    id: str

    def __new__(cls, name: str, id: str = "") -> "NamedConcept":
        concept = super().__new__(cls, name)
        concept.id = id
        return concept


class Evidence(NamedTuple):
    """One term's part in a category's score. `text[start:end]` is `word`, the term's first occurrence.

    A sentence encoder's part spans the whole text, and its `word` is "(whole text)".
    """

    start: int
    end: int
    word: str
    concept: NamedConcept | None
    broader: NamedConcept | None
    weight: float


@dataclass
class Prediction:
    """The likeliest category of one text. `score` is `baseline` plus the weights of `evidence`, strongest first.

    `review` is empty, or says why a person should look. `categories` is `[category]` unless the model is multi-label.
    """

    category: Any
    confidence: float
    review: str
    because: str
    categories: list[Any]
    score: float
    baseline: float
    evidence: list[Evidence] = field(repr=False)


class Answers(NamedTuple):
    """Many texts' answers, in columns."""

    category: np.ndarray  # int32: a place in the model's categories, or -1 for none
    confidence: np.ndarray  # float32
    because: Strings
    review: Strings
    chosen: np.ndarray | None  # bool (n_texts, n_categories), if the model is multi-label

    @classmethod
    def concatenate(cls, parts: Sequence["Answers"]) -> "Answers":
        category, confidence, because, review, chosen = zip(*parts, strict=True)
        return cls(
            np.concatenate(category),
            np.concatenate(confidence),
            Strings.concatenate(because),
            Strings.concatenate(review),
            None if chosen[0] is None else np.concatenate(chosen),
        )

    def take(self, rows: np.ndarray) -> "Answers":
        chosen = None if self.chosen is None else self.chosen[rows]
        return Answers(
            self.category[rows], self.confidence[rows], self.because.take(rows), self.review.take(rows), chosen
        )
