"""The view of static vectors, mixed with the glosses of each word's senses."""

import numpy as np

from sortal.matrices import times
from sortal.views.base import Features, Folded
from sortal.views.terms import Terms


class MeaningView:
    name, prior, unclaimed = "meanings", None, None

    def __init__(self, terms: Terms) -> None:
        self.features = Features(times(terms.counts, terms.rows.meanings))
        self.variance = self.features.variance()

    def points(self, random: np.random.Generator) -> np.ndarray:
        return self.features.left

    def fold(self, weights: np.ndarray, strength: float) -> Folded:
        return Folded(terms=lambda rows: rows.meanings @ weights)
