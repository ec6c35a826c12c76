"""Senses and mentions as static vectors: a sense by short walks over the graph, a mention by the words around it."""

from functools import lru_cache

import numpy as np
import scipy.sparse as sp

from sortal.kernels import kernel
from sortal.matrices import shares, unit
from sortal.senses.contexts import Rows
from sortal.senses.glosses import gloss_vectors
from sortal.storage import Stored, cached_arrays, read_only
from sortal.thesaurus import Thesaurus
from sortal.vectors.static import StaticVectors

_KINDS = (
    "broader", "related", "whole", "domain", "similar", "antonym", "derived", "attribute", "verb_group", "pertains",
    "participle", "entails", "causes",
)  # fmt: skip
NARROW, WIDE = 2, 12  # content words on each side of a mention
_HUGE = 2.0**100


def neighbours(thesaurus: Thesaurus) -> sp.csr_array:
    """float32 (n_concepts, n_concepts): 1 where two concepts are linked, in either direction."""
    links = thesaurus.links(*_KINDS)
    return (links + links.T).sign()


@lru_cache(maxsize=2)
def walked_vectors(thesaurus: Thesaurus, vectors: StaticVectors) -> np.ndarray:
    """float32 (n_concepts, width), unit rows: the glosses and examples that a random walk of two steps meets."""

    def compute() -> Stored:
        step = shares(neighbours(thesaurus))
        rows = unit(vectors.embed(thesaurus.examples.tolist()))
        rows *= 0.6
        rows += gloss_vectors(thesaurus, vectors)
        near = step @ unit(rows)
        rows *= 0.5
        rows += near
        rows += step @ near
        return {"rows": np.rint(unit(rows) * 127).astype(np.int8)}, {}

    arrays, _ = cached_arrays(f"walks-1-{thesaurus.fingerprint}-{vectors.fingerprint}", compute)
    return read_only(arrays["rows"] * np.float32(1 / 127))


@kernel(_nrt=False, fastmath=True)
def _add(total: np.ndarray, factor: float, vector: np.ndarray, kept: float) -> None:
    """`total = kept * total + factor * vector`, in place."""
    for column in range(len(total)):
        total[column] = np.float32(kept) * total[column] + np.float32(factor) * vector[column]


@kernel(_nrt=False, fastmath=True)
def _length(vector: np.ndarray) -> float:
    """Huge for what is no more than rounding noise, so that dividing by it gives zeros."""
    square = np.float32(0)
    for column in range(len(vector)):
        square += vector[column] * vector[column]
    return np.sqrt(square) if square > 1e-3 else _HUGE


@kernel(_nrt=False, fastmath=True)
def mention_vectors(
    terms: np.ndarray,
    words: np.ndarray,
    bounds: np.ndarray,
    likeliest: np.ndarray,
    pieces: Rows,
    weights: np.ndarray,
    walked: np.ndarray,
    lengths: tuple[float, float, float],
    room: np.ndarray,
) -> None:
    """Write a row of `room` for each mention: the sum of three vectors, of the given `lengths`.

    They are the likeliest senses of the mention's nearest neighbours; the other words around every mention of its
    word in the text, which draws those mentions to one sense; and the word itself, unless it stands alone.

    terms : (n_mentions,), each a row of `pieces`; text i owns `terms[bounds[i]:bounds[i + 1]]`
    words : (n_mentions,), numbered as they come, and equal for the mentions of one term in one text
    likeliest : (n_mentions,), each a row of `walked`, or -1
    room : float32 zeros (n_mentions + 2 * n_words + 1, width)
    """
    size = (len(room) - len(terms)) // 2
    result, own, pooled, around = room[: len(terms)], room[len(terms) :], room[len(terms) + size :], room[-1]
    n_words = 0
    for at in range(len(terms)):
        if words[at] == n_words:
            for piece in pieces[1][pieces[0][terms[at]] : pieces[0][terms[at] + 1]]:
                _add(own[n_words], 1.0, weights[piece], 1.0)
            n_words += 1
    for text in range(len(bounds) - 1):
        first, stop = bounds[text], bounds[text + 1]
        _add(around, 0.0, own[0], 0.0)
        for at in range(first - WIDE, stop):
            if at + WIDE < stop:
                _add(around, 1.0, own[words[at + WIDE]], 1.0)
            if at - WIDE > first:
                _add(around, -1.0, own[words[at - WIDE - 1]], 1.0)
            if at < first:
                continue
            repeats = 0
            for other in range(max(first, at - WIDE), min(at + WIDE + 1, stop)):
                repeats += words[other] == words[at]
            length = _length(own[words[at]]) if likeliest[at] >= 0 else _HUGE
            for other in range(max(first, at - NARROW), min(at + NARROW + 1, stop)):
                if words[other] != words[at] and length < _HUGE:
                    _add(result[other], length, walked[likeliest[at]], 1.0)
            _add(pooled[words[at]], 1.0, around, 1.0)
            _add(pooled[words[at]], -1.0 * repeats, own[words[at]], 1.0)
    for word in range(n_words):
        length = _length(pooled[word])
        _add(pooled[word], lengths[2] / _length(own[word]) if length < _HUGE else 0.0, own[word], lengths[1] / length)
    for at in range(len(terms)):
        _add(result[at], 1.0, pooled[words[at]], lengths[0] / _length(result[at]))
