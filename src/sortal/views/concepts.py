"""The view of a thesaurus's concepts, in which a label on "poodle" says something of "terrier"."""

import numpy as np
import scipy.sparse as sp

from sortal.matrices import scaled_columns, times
from sortal.views.base import Features, Folded
from sortal.views.knowledge import TermRows
from sortal.views.terms import BACKGROUND_TEXTS, Terms


class ConceptView:
    name, prior, unclaimed = "concepts", None, None

    def __init__(self, terms: Terms) -> None:
        concepts, n_texts = terms.rows.concepts, terms.n_texts
        # Only the concepts of words that several texts have, or a labelled one, are features.
        texts = (terms.present.sum(0) * terms.pool.shared) @ concepts
        self._columns = np.flatnonzero(texts)
        texts = n_texts * (1 - np.exp(-texts[self._columns] / n_texts))  # as if terms fell on texts independently
        self._idf = np.log((n_texts + BACKGROUND_TEXTS) / (1 + texts))
        self.features = Features(terms.counts, self._of(terms.rows))
        self.variance = self.features.variance()

    def points(self, random: np.random.Generator) -> None:
        return None

    def fold(self, weights: np.ndarray, strength: float) -> Folded:
        return Folded(terms=lambda rows: times(self._of(rows), weights))

    def _of(self, rows: TermRows) -> sp.csr_array:
        return scaled_columns(rows.concepts[:, self._columns], self._idf)
