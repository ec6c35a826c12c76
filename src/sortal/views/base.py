"""What every view offers the learner."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import scipy.sparse as sp

from sortal.matrices import squares, times, used_columns
from sortal.views.knowledge import TermRows


@dataclass(frozen=True)
class Features:
    """A matrix of texts by features, dense or sparse. With `right` it is `left @ right`, which is never built."""

    left: Any
    right: sp.csr_array | None = None

    @property
    def width(self) -> int:
        return (self.left if self.right is None else self.right).shape[1]

    def take(self, rows: np.ndarray) -> tuple["Features", np.ndarray | slice]:
        """These texts without the columns that are empty for them, and which columns are left."""
        if len(rows) == self.left.shape[0]:
            return self, slice(None)
        if not sp.issparse(self.left):
            return Features(self.left[rows]), slice(None)
        left, columns = used_columns(self.left[rows])
        right, columns = (None, columns) if self.right is None else used_columns(self.right[columns])
        return Features(left, right), columns

    def times(self, weights: np.ndarray) -> np.ndarray:
        weights = weights if self.right is None else times(self.right, weights)
        return times(self.left, weights) if sp.issparse(self.left) else self.left @ weights

    def transposed_times(self, values: np.ndarray) -> np.ndarray:
        sums = times(self.left, values, transposed=True) if sp.issparse(self.left) else (values.T @ self.left).T
        return sums if self.right is None else times(self.right, sums, transposed=True)

    def variance(self) -> float:
        """The mean squared distance from the mean text, judged from a few hundred."""
        rows = self.left[:: 1 + self.left.shape[0] // 500]
        rows = rows if self.right is None else rows @ self.right
        return max(float(squares(rows).mean() - (rows.mean(0) ** 2).sum()), 0.0)


class Folded(NamedTuple):
    """A view's part of a model, in the form that predicting needs. A view gives one of the three."""

    terms: Callable[[TermRows], np.ndarray] | None = None  # any terms' rows in the table
    pairs: np.ndarray | None = None  # the word pairs' rows
    encoder: np.ndarray | None = None  # (width, n_categories)


class View(Protocol):
    """One way of seeing the texts of a fit. Each of its arrays has a row for each text, and may be None."""

    name: str
    variance: float  # of the features; their share in a fit is divided by it

    @property
    def features(self) -> Features | None:
        """What labels are learned on."""

    @property
    def prior(self) -> np.ndarray | None:
        """(n_texts, n_categories): nearness to each entry of the codebook, on a cosine's scale."""

    @property
    def unclaimed(self) -> float | None:
        """The share of the texts that fit no entry, if the view can tell."""

    def points(self, random: np.random.Generator) -> np.ndarray | None:
        """Dense rows in which alike texts are near."""

    def fold(self, weights: np.ndarray, strength: float) -> Folded:
        """The part of a model that scores `features @ weights + strength * prior`."""
