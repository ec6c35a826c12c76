"""What a model says about texts: one object per text, or columns for many."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sortal.text.strings import Strings

SENTIMENTS = ("positive", "negative", "neutral", "mixed")
POSITIVE, NEGATIVE, NEUTRAL, MIXED = range(4)
ANSWERED_BY = ("model", "label", "teacher")


class NamedConcept(str):
    """A concept's name, with its thesaurus `id`. It is all that a model keeps of a concept."""

    id: str

    def __new__(cls, name: str, id: str = "") -> "NamedConcept":
        concept = super().__new__(cls, name)
        concept.id = id
        return concept


class Evidence(NamedTuple):
    """One term's part in a category's score. `text[start:end]` is `word`, the term's first occurrence.

    A word's weight includes the sentence encoder's share in it. Where an encoder cannot be split, its part spans the
    whole text, and its `word` is "(whole text)".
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

    `review` is empty, or says why a person should look. `categories` is `[category]` unless the model is multi-label,
    and then `quotes` has the clause that gave each. `sentiment` and `sentiments` need `sentiment=True`.
    """

    category: Any
    confidence: float
    review: str
    because: str
    categories: list[Any]
    score: float
    baseline: float
    evidence: list[Evidence] = field(repr=False)
    quotes: dict[Any, str] = field(default_factory=dict, repr=False)
    sentiment: str | None = None
    sentiments: dict[Any, str] = field(default_factory=dict)
    answered_by: str | None = None  # one of `ANSWERED_BY`, from a fit with a teacher


class Answers(NamedTuple):
    """Many texts' answers, in columns."""

    category: np.ndarray  # int32: a place in the model's categories, or -1 for none
    confidence: np.ndarray  # float32
    because: Strings
    review: Strings
    chosen: np.ndarray | None  # bool (n_texts, n_categories), if the model is multi-label
    levels: np.ndarray | None = None  # int8, in a tree: how many levels of the category's path are sure enough to show
    sentiment: np.ndarray | None = None  # int8: a place in `SENTIMENTS`, or -1 for a text that says nothing
    sentiments: np.ndarray | None = None  # int8 (n_texts, n_categories): the same, and -1 for a category not chosen
    answered_by: np.ndarray | None = None  # int8, from a fit with a teacher: a place in `ANSWERED_BY`

    @classmethod
    def concatenate(cls, parts: Sequence["Answers"]) -> "Answers":
        def joined(column: Sequence[Any]) -> Any:
            return Strings.concatenate(column) if isinstance(column[0], Strings) else np.concatenate(column)

        return cls._make(None if column[0] is None else joined(column) for column in zip(*parts, strict=True))

    def take(self, rows: np.ndarray) -> "Answers":
        def taken(column: Any) -> Any:
            return column.take(rows) if isinstance(column, Strings) else column[rows]

        return Answers._make(None if column is None else taken(column) for column in self)
