"""One fit's material: the sample's texts, then a row for each category's name, in every view."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sortal.estimator.regression import Linear
from sortal.views.views import Views

FOLDS = 5
_ENOUGH_HELD_OUT = 600


@dataclass(frozen=True)
class Lesson:
    views: Views
    targets: np.ndarray  # float32 (n_rows, n_categories)
    known: np.ndarray  # bool (n_rows,): labelled texts, and names that mean something
    trust: np.ndarray  # float32 (n_rows,): how much each of those counts
    n_texts: int
    other: int
    multi_label: bool

    @cached_property
    def labelled(self) -> np.ndarray:
        """The places of the labelled texts."""
        return np.flatnonzero(self.known[: self.n_texts])

    @cached_property
    def unlabelled(self) -> np.ndarray:
        return np.flatnonzero(~self.known[: self.n_texts])

    @cached_property
    def shares(self) -> np.ndarray:
        """`targets` as rows that sum to 1: a text with two labels is half of each, and one with none a bit of all."""
        targets = self.targets + np.float32(1e-6)
        return targets / targets.sum(1, keepdims=True)

    @cached_property
    def folds(self) -> np.ndarray:
        """Each row's fold; -1 for names, which are never held out.

        Labelled texts are in the first FOLDS, each category spread evenly. The others have FOLDS more to themselves,
        so that they are answered with every label in view.
        """
        folds, by_category = (
            np.full(len(self.known), -1),
            np.argsort(self.targets[self.labelled].argmax(1), kind="stable"),
        )
        folds[self.labelled[by_category]] = np.arange(len(self.labelled)) % FOLDS
        folds[self.unlabelled] = FOLDS + np.arange(len(self.unlabelled)) % FOLDS
        return folds

    def visible(self, n_folds: int) -> list[np.ndarray]:
        """Which rows' labels to learn from: all, and then all but each fold's."""
        return [self.known, *(self.known & (self.folds != fold) for fold in range(n_folds))]

    def held_out(self, runs: list[np.ndarray], n_opinions: int) -> tuple[np.ndarray, np.ndarray]:
        """From each fold's opinions (n_opinions, n_rows, k), those on the labels that it left out; and the labels."""
        rows = [self.labelled[self.folds[self.labelled] == fold] for fold in range(len(runs))]
        none = np.zeros((n_opinions, 0, self.targets.shape[1]), np.float32)
        opinions = np.concatenate([none, *(run[:, part] for run, part in zip(runs, rows, strict=True))], axis=1)
        return opinions, self.shares[np.concatenate([self.labelled[:0], *rows])]

    def blank(self) -> Linear:
        """Weights that are all 0."""
        n_categories = self.targets.shape[1]
        weights = np.zeros((len(self.views.design.columns), n_categories), np.float32)
        return Linear(weights, np.zeros(n_categories, np.float32))


def folds_needed(n_texts: int) -> int:
    """How many folds hold out enough of `n_texts` to measure with."""
    return min(FOLDS, n_texts, round(_ENOUGH_HELD_OUT * FOLDS / n_texts) or 1) if n_texts else 0
