"""How strongly each term points at each category, judged from the categories' names and descriptions alone."""

from dataclasses import dataclass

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
from sortal.views.knowledge import NARROWER_LINKS, Knowledge, TermRows

_DEEPEST = 30
_CHANCE = 0.1  # unrelated words come this near by chance


@dataclass(frozen=True)
class Cues:
    """A term is a cue if its meaning is near a name's, if it is in the name, or if it lies under the name's concept."""

    directions: np.ndarray  # (n_categories, width)
    trust_in_vectors: float
    stems: np.ndarray  # the names' stems, sorted
    stem_cues: sp.csr_array  # (len(stems), n_categories)
    concept_cues: sp.csr_array  # (n_concepts, n_categories)

    @classmethod
    def of(cls, names: sp.csr_array, rows: TermRows, pinned: sp.csr_array, knowledge: Knowledge) -> "Cues":
        """names : tf (n_categories, n_terms); pinned : (n_categories, n_concepts), the concepts that categories are"""
        names = scaled_columns(names, rows.content)
        names.eliminate_zeros()
        named = np.diff(names.indptr) > 0
        directions = unit(times(names, rows.vectors[:, knowledge.width :]))
        if named.sum() > 1:  # what all names share ("diseases") tells none from another
            directions[named] = unit(directions[named] - directions[named].mean(0))

        terms = np.unique(names.indices)
        stems, stem_of = np.unique(rows.stems[terms], return_inverse=True)
        stem_cues = sp.csr_array(_distinctive(names[:, terms] @ one_hot(stem_of, len(stems))).T)

        concepts = without_small(_distinctive(names) @ rows.senses, 0.1)
        if thesaurus := knowledge.thesaurus:
            guessed = _under(concepts, thesaurus.links(*NARROWER_LINKS), fade=0.9)
            concepts = 0.3 * guessed + _under(pinned, thesaurus.links("narrower"), fade=1.0)
        return cls(directions, knowledge.trust_in_vectors, stems, stem_cues, sp.csr_array(concepts.T, dtype=np.float32))

    def of_terms(self, rows: TermRows) -> sp.csr_array:
        """float32 (n_terms, n_categories)."""
        meanings = rows.vectors[:, self.directions.shape[1] :]
        lengths = np.sqrt(squares(meanings))
        near = meanings @ self.directions.T - _CHANCE * lengths[:, None]
        near[~rows.content] = 0
        literal = one_hot(places_in(self.stems, rows.stems), len(self.stems)) @ self.stem_cues
        related = scaled(0.15 * literal + rows.senses @ self.concept_cues, lengths)
        return sp.csr_array(near.clip(0)) * self.trust_in_vectors**2 + related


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
