"""Settling senses for a whole collection: in a help desk's tickets, "mouse" is the device wherever it stands."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from sortal.matrices import presence, scaled_columns, shares, squares, times, used_columns, with_data
from sortal.senses.glosses import gloss_similarity

_SHARPNESS = 5.0
_ENOUGH_TEXTS = 4_200


def settle_senses(
    senses: sp.csr_array, counts: sp.csr_array, vectors: np.ndarray, glosses_of: Callable[[np.ndarray], np.ndarray]
) -> tuple[sp.csr_array, sp.csr_array]:
    """`senses` (n_words, n_concepts) reweighed by their glosses' nearness to each word's context: gently, and hard.

    Classifying gains from keeping some doubt, while an explanation has to choose.
    counts : (n_texts, n_words), of which the last few thousand are read; vectors : (n_words, width)
    """
    sizes = np.diff(senses.indptr)
    ambiguous = np.flatnonzero(sizes > 1)
    if not len(ambiguous):
        return senses, senses
    contexts = _contexts(scaled_columns(counts[-_ENOUGH_TEXTS:], sizes > 0), vectors, ambiguous)
    candidates, concepts = used_columns(senses[ambiguous])
    fit = np.ones(senses.nnz, np.float32)
    fit[np.repeat(sizes > 1, sizes)] = np.exp(_SHARPNESS * gloss_similarity(candidates, contexts, glosses_of(concepts)))
    return shares(with_data(senses, senses.data * fit)), shares(with_data(senses, senses.data * fit**2))


def _contexts(counts: sp.csr_array, vectors: np.ndarray, words: np.ndarray) -> np.ndarray:
    """For each of `words`, the direction of the other words in its texts, plus that of the others in all the texts.

    The word itself is left out, since its own vector always speaks for its commonest sense.
    """
    texts, counts = times(counts, vectors), counts[:, words]
    lengths = np.sqrt(squares(texts)) + 1e-6
    texts /= lengths[:, None]
    own = vectors[words]
    own *= ((1 / lengths) @ counts)[:, None]
    near, everywhere = times(presence(counts), texts, transposed=True), texts.sum(0) - own
    near -= own
    for part in near, everywhere:  # where a word stands alone, only rounding errors are left, and those must stay small
        part /= np.sqrt(squares(part) + 0.1)[:, None]
    near += everywhere
    return near
