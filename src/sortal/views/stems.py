"""The view of exact words, which pays most once there are many labels."""

import numpy as np
import scipy.sparse as sp

from sortal.matrices import main_axes, one_hot, places_in, scaled, times, unit
from sortal.views.base import Features, Folded
from sortal.views.knowledge import TermRows
from sortal.views.terms import Terms

_TOPICS = 160


class StemView:
    name, prior, unclaimed = "stems", None, None

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self.features = Features(sp.csr_array(terms.counts @ self._of(terms.rows)))
        self.variance = self.features.variance()

    def points(self, random: np.random.Generator) -> np.ndarray:
        """Latent semantic analysis. Function words are left out: they would group the texts by their phrasing."""
        terms = self._terms
        return main_axes(unit(terms.counts @ scaled(self._of(terms.rows), terms.rows.content)), _TOPICS, random)

    def fold(self, weights: np.ndarray, strength: float) -> Folded:
        return Folded(terms=lambda rows: times(self._of(rows), weights))

    def _of(self, rows: TermRows) -> sp.csr_array:
        stems = self._terms.stems
        return scaled(one_hot(places_in(stems, rows.stems), len(stems)), self._terms.idf(rows))
