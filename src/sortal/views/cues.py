"""The view of how strongly each term points at each category, judged from the codebook alone."""

import numpy as np
import scipy.sparse as sp

from sortal.matrices import (
    one_hot,
    places_in,
    presence,
    scaled,
    scaled_columns,
    squares,
    times,
    unit,
    without_small,
)
from sortal.views.base import Folded
from sortal.views.knowledge import NARROWER_LINKS, TermRows
from sortal.views.terms import Terms

_DEEPEST = 30
_CHANCE = 0.1  # unrelated words come this near by chance
_LITERAL = 0.15  # what a word gains, beyond its nearness, by standing in the entry


class CueView:
    """A term is a cue if its meaning is near an entry's, if it is in the entry, or if it lies under its concept."""

    name, features, variance, unclaimed = "cues", None, 1.0, None

    def __init__(self, terms: Terms, entries: sp.csr_array, pinned: sp.csr_array) -> None:
        """entries : tf (n_categories, n_terms); pinned : (n_categories, n_concepts), what the categories are"""
        rows, thesaurus = terms.rows, terms.knowledge.thesaurus
        entries = scaled_columns(entries, rows.content)
        entries.eliminate_zeros()
        named = np.diff(entries.indptr) > 0
        self.directions = unit(times(entries, rows.meanings))
        if named.sum() > 1:  # what all names share ("diseases") tells none from another
            self.directions[named] = unit(self.directions[named] - self.directions[named].mean(0))

        used = np.unique(entries.indices)
        self._stems, stem_of = np.unique(rows.stems[used], return_inverse=True)
        self._stem_cues = sp.csr_array(_distinctive(entries[:, used] @ one_hot(stem_of, len(self._stems))).T)

        concepts = without_small(_distinctive(entries) @ rows.senses, 0.1)
        if thesaurus:
            guessed = _under(concepts, thesaurus.links(*NARROWER_LINKS), fade=0.9)
            concepts = 0.3 * guessed + _under(pinned, thesaurus.links("narrower"), fade=1.0)
        self.concept_cues = sp.csr_array(concepts.T, dtype=np.float32)  # (n_concepts, n_categories)

        self._vector_weight = terms.knowledge.vector_weight
        lengths = squares(times(terms.counts[:2_000], rows.meanings))
        self._scale = 1 / (float(lengths.mean()) ** 0.5 + 1e-3)
        self.prior = times(terms.counts, self._of(rows))

    def points(self, random: np.random.Generator) -> None:
        return None

    def fold(self, weights: np.ndarray, strength: float) -> Folded:
        return Folded(terms=lambda rows: np.float32(strength) * self._of(rows))

    def _of(self, rows: TermRows) -> np.ndarray:
        """float32 (n_terms, n_categories)."""
        lengths = np.sqrt(squares(rows.meanings))
        cues = (scaled(rows.meanings @ self.directions.T, 1 / (lengths + 1e-9)) - _CHANCE).clip(0)
        cues *= (rows.content * self._vector_weight**2).astype(np.float32)[:, None]
        literal = one_hot(places_in(self._stems, rows.stems), len(self._stems)) @ self._stem_cues
        cues += (_LITERAL * literal + rows.senses @ self.concept_cues).toarray()
        return scaled(cues, lengths * self._scale)


def _distinctive(names: sp.csr_array) -> sp.csr_array:
    """How much of each name each of its terms is; a term that several names share is worth little to any."""
    sharing = presence(names).sum(0).clip(1)
    return scaled_columns(unit(scaled_columns(presence(names), sharing**-2)), 1 / sharing)


def _under(concepts: sp.csr_array, narrower: sp.csr_array, fade: float) -> sp.csr_array:
    """Each row's concepts and all that lies under them, fading with each step. Cycles end because nothing grows."""
    reached = frontier = sp.csr_array(concepts, dtype=np.float32)
    for _ in range(_DEEPEST):
        step = without_small(fade * (frontier @ narrower).minimum(1), 0.05)
        frontier = step - step.multiply(presence(reached))
        frontier.eliminate_zeros()
        if not frontier.nnz:
            break
        reached = reached + frontier
    return reached
