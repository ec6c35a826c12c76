"""All that a fit has learned, checked to belong together."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sortal.inference.familiarity import Familiarity
from sortal.inference.links import sigmoid, softmax
from sortal.inference.meanings import Meanings
from sortal.inference.rules import Rules
from sortal.inference.scorer import EncoderPart, Scorer
from sortal.inference.sentiment import Tones
from sortal.inference.table import FoldedTable
from sortal.inference.tree import Tree

FORMAT = 2


@dataclass(frozen=True, eq=False)
class Fitted:
    """Scores are logits: of a softmax, or if `multi_label`, of each category alone, which is chosen if over 0.

    With a `clause_penalty`, a category's score is the best of the whole text's and, less that penalty, its clauses'.
    """

    categories: list[Any]
    table: FoldedTable
    meanings: Meanings
    method: str = "concept"  # which estimator made it
    multi_label: bool = False
    other: int = -1  # the catch-all's place in `categories`
    encoder: EncoderPart | None = None
    familiarity: Familiarity | None = None
    clause_penalty: float | None = None
    rules: Rules | None = None
    tones: Tones | None = None
    language: str = "en"
    format: int = FORMAT  # that of the release which fitted it

    def __post_init__(self) -> None:
        (terms, width), k, part, known = self.table.weights.shape, len(self.categories), self.encoder, self.familiarity
        profile = part.encoder.width if part else k
        sound = (
            -1 <= self.other < k > 0
            and width == k * (2 if part and part.sure_margin is not None else 1)
            and len(self.meanings.senses) == terms
            and (part is None or part.weights.shape == (profile, k))
            and (known is None or (known.mean.shape == (profile,) and len(known.centres) == profile))
            and (self.tones is None or self.tones.weights.shape == (self.tones.encoder.width + 1, 3))
            and (self.rules is None or all(0 <= place < k for places in self.rules.categories for place in places))
        )
        if not sound:
            raise ValueError("The model's parts do not fit each other.")

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def classes(self) -> np.ndarray:
        """`categories` as an array: of numbers if all are numbers of one type, else of objects."""
        kinds = set(map(type, self.categories))
        return np.array(self.categories, object if len(kinds) > 1 or str in kinds else None)

    @cached_property
    def tree(self) -> Tree | None:
        """None if the categories are flat."""
        tree = Tree(self.categories)
        return None if tree.is_flat or self.format == 1 else tree

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.table, self.encoder, self.familiarity, self.multi_label)

    @cached_property
    def hints(self) -> tuple[np.ndarray, ...]:
        return self.meanings.hints()

    def link(self, scores: np.ndarray) -> np.ndarray:
        """Scores as probabilities."""
        return sigmoid(scores) if self.multi_label else softmax(scores)

    def choose(self, scores: np.ndarray) -> np.ndarray:
        """Each text's several categories. The catch-all is for a text that has no other."""
        chosen = scores > 0
        if self.other >= 0 and self.format > 1:
            chosen[:, self.other] = False
            chosen[:, self.other] = ~chosen.any(1)
        return chosen
