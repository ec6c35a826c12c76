"""How strongly each term points at each category, judged from the categories' names and descriptions alone."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from sortal.features.knowledge import NARROWER_LINKS, Knowledge, TermRows
from sortal.features.matrices import (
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
from sortal.tune import T

_DEEPEST = 30


@dataclass(frozen=True)
class Cues:
    """A term is a cue if its meaning is near a name's, if it is in the name, or if it lies under the name's concept."""

    directions: np.ndarray  # (n_categories, width), unit rows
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
            directions[named] = unit(directions[named] - T.nc * directions[named].mean(0))

        terms = np.unique(names.indices)
        stems, stem_of = np.unique(rows.stems[terms], return_inverse=True)
        has_stem = presence(names[:, terms] @ one_hot(stem_of, len(stems)))
        stem_cues = unit(scaled_columns(has_stem, 1 / has_stem.sum(0).clip(1) ** 2))
        stem_cues = scaled_columns(stem_cues, 1 / has_stem.sum(0).clip(1))

        meant = unit(scaled_columns(presence(names), 1 / presence(names).sum(0).clip(1) ** 2))
        meant = without_small(scaled_columns(meant, 1 / presence(names).sum(0).clip(1)) @ rows.senses, 0.1)
        if knowledge.thesaurus is None:
            return cls(directions, stems, sp.csr_array(stem_cues.T), sp.csr_array(meant.T))
        under = T.under * _under(meant, knowledge.thesaurus.links(*NARROWER_LINKS), T.fade)
        if pinned.nnz:
            under = under + T.pin * _under(pinned, knowledge.thesaurus.links("narrower"), 1.0)
        return cls(directions, stems, sp.csr_array(stem_cues.T), sp.csr_array(under.T, dtype=np.float32))

    def of_terms(self, rows: TermRows) -> sp.csr_array:
        """float32 (n_terms, n_categories)."""
        meanings = rows.vectors[:, self.directions.shape[1] :]
        lengths = np.sqrt(squares(meanings)) if meanings.shape[1] else np.ones(len(meanings), np.float32)
        near = meanings @ self.directions.T - T.tau * lengths[:, None]
        near[~rows.content] = 0
        literal = one_hot(places_in(self.stems, rows.stems), len(self.stems)) @ self.stem_cues
        related = scaled(T.lit * literal + rows.senses @ self.concept_cues, lengths)
        return sp.csr_array(near.clip(0)) + related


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
