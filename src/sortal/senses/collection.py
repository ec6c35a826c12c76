"""Settling senses for a whole collection: in a help desk's tickets, "mouse" is the device wherever it stands."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from sortal.matrices import presence, scaled, shares, squares, times, used_columns, with_data
from sortal.senses.glosses import gloss_similarity

_SHARPNESS = 8.0


def word_contexts(counts: sp.csr_array, vectors: np.ndarray) -> np.ndarray:
    """float32 (n_words, width), of about unit length: the other words in each word's texts, and in all the texts.

    The word itself is left out, since its own vector always speaks for its commonest sense.
    """
    texts = times(counts, vectors)
    lengths = np.sqrt(squares(texts)) + 1e-6
    texts, own = scaled(texts, 1 / lengths), scaled(vectors, (1 / lengths) @ counts)
    near, everywhere = times(presence(counts), texts, transposed=True) - own, texts.sum(0) - own
    # Where a word stands alone, only rounding errors are left, and those must stay small.
    return (scaled(near, (squares(near) + 0.1) ** -0.5) + scaled(everywhere, (squares(everywhere) + 0.1) ** -0.5)) / 1.6


def settle_senses(
    senses: sp.csr_array, contexts: np.ndarray, glosses_of: Callable[[np.ndarray], np.ndarray]
) -> tuple[sp.csr_array, sp.csr_array]:
    """`senses` (n_words, n_concepts) reweighed by their glosses' nearness to `contexts`: gently, and twice as hard.

    Classifying gains from keeping some doubt, while an explanation has to choose.
    """
    candidates, concepts = used_columns(senses)
    fit = np.exp(_SHARPNESS * gloss_similarity(candidates, contexts, glosses_of(concepts)))
    return shares(with_data(senses, senses.data * fit)), shares(with_data(senses, senses.data * fit**2))
