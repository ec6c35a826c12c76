"""Collapsing the views' weights into one table of terms by categories."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from sortal.estimator.fitting import Linear
from sortal.inference.table import FoldedTable, quantise
from sortal.kernels import blocks, in_threads
from sortal.matrices import places_in, scaled
from sortal.text.terms import renumbered
from sortal.views.base import Folded
from sortal.views.knowledge import TermRows
from sortal.views.lexicon import Lexicon
from sortal.views.terms import Terms

_MOST_CELLS = 30_000_000  # terms times categories, at two bytes each
_BLOCK_CELLS = 2_000_000


def folded_views(linear: Linear) -> list[Folded]:
    """Each view's part of the model."""
    views, k = linear.prior.views, linear.offsets.shape[1]
    parts = []
    for place, (view, strength) in enumerate(zip(views, linear.prior.strengths.tolist(), strict=True)):
        if strength or place in linear.weights:
            nothing = np.zeros((view.features.width if view.features else 0, k), np.float32)
            parts.append(view.fold(linear.weights.get(place, nothing), strength))
    return parts


class TableRows:
    """The terms that a model has: as many of the lexicon's as fit, in its order, then the texts' own, then pairs.

    Neither their choice nor their order depends on a word that only one unlabelled text had.
    """

    def __init__(self, terms: Terms, width: int, centres: bool) -> None:
        """If it `centres`, a term's weights sum to 0, which changes no softmax and shows what speaks for what."""
        self.centres = centres
        self._terms, self.lexicon, pool = terms, Lexicon.of(terms.knowledge), terms.pool
        room = _MOST_CELLS // width - pool.shared.sum() - pool.pairs.shape[1]
        kept = np.arange(pool.n_words) < min(len(self.lexicon), room)
        kept[pool.words[pool.shared]] = True
        self.words = np.flatnonzero(kept)

    def rows(self, words: np.ndarray) -> TermRows:
        pool, listed = self._terms.pool, np.searchsorted(words, len(self.lexicon))
        rows = self.lexicon.rows(words[:listed])
        if listed == len(words):
            return rows
        return TermRows.concatenate([rows, pool.rows.part(places_in(pool.words, words[listed:]))])

    def senses(self) -> tuple[sp.csr_array, sp.csr_array]:
        """The senses that may be shown: those of the lexicon's words, and those of the texts' own."""
        pool, (listed, own) = self._terms.pool, np.split(self.words, [np.searchsorted(self.words, len(self.lexicon))])
        return self.lexicon.shown_senses[listed], pool.rows.senses[places_in(pool.words, own)]

    def table(
        self,
        linears: Sequence[Linear],
        pair_norms: np.ndarray,
        blank: np.ndarray,
        extra_entries: np.ndarray,
        n_jobs: int | None,
    ) -> FoldedTable:
        """The `linears` stand side by side. `blank` is the score of a text with no known term."""
        terms, pool, k, n_words = self._terms, self._terms.pool, len(blank), len(self.words)
        models = list(map(folded_views, linears))
        weights = np.zeros((n_words + len(pair_norms), len(models), k), np.float32)
        norms = np.append(np.zeros(n_words, np.float32), pair_norms)
        counted = np.append(pool.weights, 1)[places_in(pool.words, self.words)].astype(np.float32)

        def fold(block: slice) -> None:
            rows = self.rows(self.words[block])
            norms[block] = terms.norms(rows) * counted[block] ** 2
            for at, parts in enumerate(models):
                own = sum((part.terms(rows) for part in parts if part.terms), weights[block, at])
                weights[block, at] = scaled(centred(own), counted[block])

        def centred(scores: np.ndarray) -> np.ndarray:
            return scores - scores.mean(-1, keepdims=True) if self.centres else scores

        in_threads(fold, blocks(n_words, _BLOCK_CELLS // max(k, 250)), n_jobs)
        for at, parts in enumerate(models):
            weights[n_words:, at] = centred(sum((p.pairs for p in parts if p.pairs is not None), weights[n_words:, at]))
        numbers = np.full(pool.n_words + len(pair_norms), -1)
        numbers[np.append(self.words, pool.n_words + np.arange(len(pair_norms)))] = np.arange(len(weights))
        entries = np.concatenate([renumbered(pool.entries, numbers), extra_entries])
        starts = [centred(linear.offsets.sum(0) + linear.prior.offsets.sum(0)) for linear in linears]
        offsets = np.stack([np.concatenate(starts), np.tile(blank, len(models))]).astype(np.float32)
        table = quantise(weights.reshape(len(weights), -1))
        return FoldedTable(entries, *table, offsets, norms, terms.floor, pool.pair_window)
