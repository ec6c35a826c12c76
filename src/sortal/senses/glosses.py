"""Concepts as vectors of their glosses, and how near a sense lies to a context."""

import numpy as np
import scipy.sparse as sp

from sortal.kernels import kernel
from sortal.matrices import unit
from sortal.storage import read_only
from sortal.thesaurus import Thesaurus
from sortal.vectors.static import StaticVectors


def gloss_vectors(thesaurus: Thesaurus, vectors: StaticVectors) -> np.ndarray:
    """float32 (n_concepts, width), unit rows: each concept's terms and definition."""
    return unit(vectors.embed(thesaurus.descriptions()))


@kernel(fastmath=True)
def gloss_dots(
    offsets: np.ndarray, concepts: np.ndarray, contexts: np.ndarray, glosses: np.ndarray, dots: np.ndarray
) -> None:
    """`gloss_similarity` on plain arrays, into `dots`. Nothing is checked."""
    for row in range(len(offsets) - 1):
        context = contexts[row]
        for sense in range(offsets[row], offsets[row + 1]):
            gloss, total = glosses[concepts[sense]], np.float32(0)
            for column in range(len(context)):
                total += context[column] * gloss[column]
            dots[sense] = total


def gloss_similarity(senses: sp.csr_array, contexts: np.ndarray, glosses: np.ndarray) -> np.ndarray:
    """float32, one per stored entry of `senses` (n, n_concepts): its row of `contexts` times its concept's gloss."""
    if contexts.shape != (senses.shape[0], glosses.shape[1]) or senses.shape[1] != len(glosses):
        raise ValueError(f"Shapes differ: senses {senses.shape}, contexts {contexts.shape}, glosses {glosses.shape}.")
    dots = np.empty(senses.nnz, np.float32)
    offsets, concepts = read_only(senses.indptr, np.int64), read_only(senses.indices, np.int32)
    gloss_dots(offsets, concepts, read_only(contexts, np.float32), read_only(glosses, np.float32), dots)
    return dots
