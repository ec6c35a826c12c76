"""How much each term counts in a text. The views of terms share this, so that they fold into one table."""

import numpy as np

from sortal.matrices import one_hot, places_in, presence, scaled, scaled_columns, squares, with_data
from sortal.views.knowledge import Knowledge, TermRows
from sortal.views.pool import Pool

BACKGROUND_TEXTS = 50  # what the thesaurus's own word counts are worth against a small table's
_FUNCTION_WORD_RATE = 0.2
_FLOOR = 0.05  # under the normaliser's root, as a share of the median text's square


class Terms:
    """`counts` (n_texts, n_terms) has each text's tf over its length, measured in meanings and rare stems alike.

    A word that only one unlabelled text has is treated as if no text had it, so that a model shows no trace of it.
    """

    def __init__(self, pool: Pool, knowledge: Knowledge, n_texts: int) -> None:
        """The pool's rows after the first `n_texts` are the codebook's entries."""
        self.pool, self.knowledge, self.rows, self.n_texts = pool, knowledge, pool.rows, n_texts
        self.present = presence(pool.counts[:n_texts])
        stems, stem_of = np.unique(pool.rows.stems, return_inverse=True)
        with_stem = presence(self.present @ one_hot(stem_of, len(stems)))
        shared = pool.support[:n_texts] @ with_stem > 1
        self.stems, self._stem_texts = stems[shared], with_stem.sum(0)[shared]

        counts = scaled_columns(pool.counts[:n_texts], pool.weights)
        tf_squares = with_data(counts, counts.data**2)
        self._sizes = (tf_squares @ self._squares(pool.rows)).mean(0).clip(1e-6)
        lengths = tf_squares @ self.norms(pool.rows)
        self.floor = _FLOOR * max(float(np.median(lengths)), 1.0)
        self.counts = scaled(counts, (self.floor + lengths) ** -0.5)

    def idf(self, rows: TermRows) -> np.ndarray:
        usual = np.where(rows.content, self.knowledge.gloss_rates(rows.stems), _FUNCTION_WORD_RATE)
        texts = np.append(self._stem_texts, 0)[places_in(self.stems, rows.stems)] + BACKGROUND_TEXTS * usual
        return (np.log((1 + self.n_texts + BACKGROUND_TEXTS) / (1 + texts)) + 1).astype(np.float32)

    def norms(self, rows: TermRows) -> np.ndarray:
        """What each term adds to a text's squared length."""
        return self._squares(rows) @ (1 / self._sizes)

    def _squares(self, rows: TermRows) -> np.ndarray:
        return np.stack([squares(rows.meanings), self.idf(rows) ** 2], 1)
