"""One fit's material: the sample's texts, then a row for each category's name, in every view."""

from dataclasses import dataclass

import numpy as np

from sortal.features.views import Views

FOLDS = 5
_ENOUGH_HELD_OUT = 1_000


@dataclass(frozen=True)
class Lesson:
    views: Views
    targets: np.ndarray  # float32 (n_rows, n_categories)
    known: np.ndarray  # bool (n_rows,): labelled texts, and names that mean something
    trust: np.ndarray  # float32 (n_rows,): how much each of those counts
    n_texts: int
    other: int
    multi_label: bool

    @property
    def labelled(self) -> np.ndarray:
        """The places of the labelled texts."""
        return np.flatnonzero(self.known[: self.n_texts])

    def folds(self) -> np.ndarray:
        """Each row's fold, with every category spread evenly over them; -1 for names, which are never held out."""
        groups = np.where(self.known, self.targets.argmax(1), -1)[: self.n_texts]
        folds = np.full(len(self.known), -1)
        folds[np.argsort(groups, kind="stable")] = np.arange(self.n_texts) % FOLDS
        return folds


def folds_needed(n_texts: int) -> int:
    """How many folds hold out enough of `n_texts` to measure with."""
    return min(FOLDS, -(-_ENOUGH_HELD_OUT * FOLDS // n_texts)) if n_texts else 0
