"""Settling senses for a whole collection: in a help desk's tickets, "mouse" is the device wherever it stands."""

import numpy as np
import scipy.sparse as sp

from sortal.senses.glosses import gloss_similarity

_SHARPNESS = 10.0


def settle_senses(senses: sp.csr_array, contexts: np.ndarray, glosses: np.ndarray) -> np.ndarray:
    """New weights for the stored entries of `senses` (n_words, n_concepts), not yet summing to 1.

    contexts : float32 (n_words, width), unit rows: the texts in which each word occurs
    glosses : float32 (n_concepts, width), unit rows
    """
    return senses.data * np.exp(_SHARPNESS * gloss_similarity(senses, contexts, glosses))
