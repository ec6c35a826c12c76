"""The default classifier's views of a text, all linear in its term counts, so that they fold into one table."""

from collections.abc import Mapping

import numpy as np
import scipy.sparse as sp

from sortal.kernels import blocks, in_threads
from sortal.matrices import (
    one_hot,
    places_in,
    presence,
    scaled,
    scaled_columns,
    squares,
    times,
    used_columns,
    with_data,
)
from sortal.views.cues import Cues
from sortal.views.design import Design
from sortal.views.knowledge import Knowledge, TermRows
from sortal.views.pool import Pool

VIEWS = ("vector", "meaning", "encoder", "stem", "concept", "cue", "pair")  # in the order of the design's columns
_BACKGROUND_TEXTS, _FUNCTION_WORD_RATE = 50, 0.2
_FLOOR, _PAIR_FLOOR = 0.05, 0.2  # under each normaliser's root, as shares of the median text's square


class Views:
    """Weights estimated from a pool, shrunk toward the thesaurus's own where the pool is small.

    All term views share one normaliser, and pairs have their own. A view's mean square over the pool is about 1.
    """

    def __init__(
        self, pool: Pool, knowledge: Knowledge, cues: Cues, encoded: np.ndarray | None = None, n_jobs: int | None = None
    ) -> None:
        self.pool, self._knowledge, self._cues = pool, knowledge, cues
        self.trust_in_vectors = knowledge.trust_in_vectors
        rows, n_texts = pool.rows, pool.counts.shape[0]
        present = presence(pool.counts)
        self._n_texts = n_texts
        self._stems, stem_of = np.unique(rows.stems, return_inverse=True)
        self._stem_texts = presence(present @ one_hot(stem_of, len(self._stems))).sum(0)
        concept_texts = times(rows.concepts, present.sum(0)[:, None], transposed=True)[:, 0]
        concept_texts = n_texts * (1 - np.exp(-concept_texts / n_texts))  # as if terms fell on texts independently
        self._concept_idf = np.log((n_texts + _BACKGROUND_TEXTS) / (1 + concept_texts))
        self._concepts = used_columns(rows.concepts)[1]

        # Each view's terms are scaled to count alike in the normaliser, and then each view to count alike in a text.
        parts = self._parts(rows)
        counts = scaled_columns(pool.counts, pool.weights)
        tf_squares = with_data(counts, counts.data**2)
        mean_tf_squares = tf_squares.sum(0) / n_texts
        self._sizes = [float(mean_tf_squares @ squares(part)) + 1e-9 for part in parts[:-1]]
        norms = self._norms(parts)
        self.floor = _FLOOR * float(np.median(tf_squares @ norms)) + 1e-6
        self.counts = scaled(counts, (self.floor + tf_squares @ norms) ** -0.5)
        both = np.vstack(
            in_threads(lambda part: times(self.counts[part], rows.vectors), blocks(n_texts, 1_000), n_jobs)
        )
        dense = np.hsplit(both, 2)
        self.stems, concepts, cue = self._sparse(parts)
        self.cue_scores = (self.counts @ cue).toarray()

        pair_idf = np.log((1 + n_texts) / (1 + presence(pool.pairs).sum(0))) + 1
        self.pair_norms = pair_idf**2 / (_median_square(pool.pairs, pair_idf) + 1e-9) * self.floor / _PAIR_FLOOR
        pairs = scaled_columns(pool.pairs, np.sqrt(self.pair_norms))
        pairs = scaled(pairs, (self.floor + squares(pairs)) ** -0.5)

        self.encoded = np.zeros((n_texts, 0), np.float32) if encoded is None else encoded
        self.vectors, self.meanings = dense
        sample = self.counts[:: 1 + n_texts // 500]
        by_view = [*dense, self.encoded, sample @ self.stems, sample @ concepts, self.cue_scores, pairs]
        self._scales = np.array([1 / np.sqrt(_spread(block) + 1e-9) for block in by_view], np.float32)
        self._scales[-1] = 1  # where few pairs repeat, those that do should not count the more for it
        self._widths = [block.shape[1] for block in by_view]
        features = sp.hstack([self.stems, concepts, cue], format="csr")
        self.design = Design(
            np.hstack([both, self.encoded]), self.counts, features, pairs, np.arange(sum(self._widths))
        )

    def gains(self, shares: Mapping[str, float]) -> np.ndarray:
        """A squared factor per column of the design, giving each view its share of a text's squared length."""
        wanted = np.array([shares[view] * bool(width) for view, width in zip(VIEWS, self._widths, strict=True)])
        wanted = wanted * np.where(np.isin(VIEWS, ("vector", "meaning", "cue")), self.trust_in_vectors, 1)
        return np.repeat(wanted / wanted.sum() * self._scales**2, self._widths).astype(np.float32)

    def split(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        """Weights for the design's columns, by view."""
        return dict(zip(VIEWS, np.split(weights, np.cumsum(self._widths[:-1])), strict=True))

    def fold(self, rows: TermRows, term_weights: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Any terms' rows in the folded table, and their norms, given `weights` for the design's columns."""
        parts, by_view = self._parts(rows), self.split(weights)
        table = rows.vectors @ weights[: rows.vectors.shape[1]]
        for part, view in zip(self._sparse(parts), ("stem", "concept", "cue"), strict=True):
            table += times(part, by_view[view])
        return scaled(table, term_weights), self._norms(parts) * term_weights**2

    def fold_pairs(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return scaled(self.split(weights)["pair"], np.sqrt(self.pair_norms)), self.pair_norms

    def _parts(self, rows: TermRows) -> list:
        """The terms' rows in the vector, meaning, stem, concept and cue views. Unseen stems share one last column."""
        places = places_in(self._stems, rows.stems)
        usual = np.where(rows.content, self._knowledge.gloss_rates(rows.stems), _FUNCTION_WORD_RATE)
        texts = np.append(self._stem_texts, 0)[places] + _BACKGROUND_TEXTS * usual
        idf = np.log((1 + self._n_texts + _BACKGROUND_TEXTS) / (1 + texts)) + 1
        stems = scaled(one_hot(places % (len(self._stems) + 1), len(self._stems) + 1), idf)
        concepts = scaled_columns(rows.concepts, self._concept_idf)
        return [*np.hsplit(rows.vectors, 2), stems, concepts, self._cues.of_terms(rows)]

    def _sparse(self, parts: list) -> tuple[sp.csr_array, sp.csr_array, sp.csr_array]:
        """The sparse views, with only the columns that the pool has."""
        return parts[2][:, :-1], parts[3][:, self._concepts], parts[4]

    def _norms(self, parts: list) -> np.ndarray:
        # Cues repeat what the other views hold, so they add nothing to a text's length.
        return np.sum([squares(part) / np.float32(size) for part, size in zip(parts, self._sizes, strict=False)], 0)


def _median_square(counts: sp.csr_array, weights: np.ndarray) -> float:
    lengths = squares(scaled_columns(counts, weights))
    return float(np.median(lengths[lengths > 0])) if lengths.any() else 0.0


def _spread(rows: np.ndarray | sp.csr_array) -> float:
    """The mean squared distance from the mean row."""
    return max(float(squares(rows).mean() - (rows.mean(0) ** 2).sum()), 0.0)
