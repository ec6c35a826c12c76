"""Senses and mentions as static vectors: a sense by short walks over the graph, a mention by the words around it."""

from functools import lru_cache

import numpy as np
import scipy.sparse as sp

from sortal.kernels import kernel
from sortal.senses.contexts import Rows
from sortal.senses.glosses import gloss_vectors
from sortal.storage import Stored, cached_arrays, read_only
from sortal.thesaurus import Thesaurus
from sortal.vectors.static import StaticVectors

_KINDS = (
    "broader", "related", "whole", "domain", "similar", "antonym", "derived", "attribute", "verb_group", "pertains",
    "participle", "entails", "causes",
)  # fmt: skip


def _unit(rows: np.ndarray) -> np.ndarray:
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + 1e-9
    return rows


@lru_cache(maxsize=2)
def walked_vectors(thesaurus: Thesaurus, vectors: StaticVectors) -> np.ndarray:
    """float32 (n_concepts, width), unit rows: the glosses and examples that a random walk of two steps meets."""

    def compute() -> Stored:
        links = thesaurus.links(*_KINDS)
        links = (links + links.T).sign()
        step = sp.diags_array(1 / np.maximum(links.sum(axis=1), 1)) @ links
        rows = _unit(vectors.embed(thesaurus.examples.tolist()))
        rows *= 0.6
        rows += gloss_vectors.__wrapped__(thesaurus, vectors)  # not kept in memory, as nothing here needs it again
        near = step @ _unit(rows)
        rows *= 0.5
        rows += near
        rows += step @ near
        return {"rows": np.rint(_unit(rows) * 127).astype(np.int8)}, {}

    arrays, _ = cached_arrays(f"walks-1-{thesaurus.fingerprint}-{vectors.fingerprint}", compute)
    return read_only(arrays["rows"] * np.float32(1 / 127))


@kernel(_nrt=False, fastmath=True)
def _add(total: np.ndarray, factor: float, vector: np.ndarray) -> None:
    for column in range(len(total)):
        total[column] += np.float32(factor) * vector[column]


@kernel(_nrt=False, fastmath=True)
def _to_length(vector: np.ndarray, length: float) -> float:
    """The factor that gives `vector` this length; 0 if it is no more than rounding noise."""
    square = np.float32(0)
    for column in range(len(vector)):
        square += vector[column] * vector[column]
    return length / np.sqrt(square) if square > 1e-3 else 0.0


@kernel(fastmath=True)
def mention_vectors(
    terms: np.ndarray,
    words: np.ndarray,
    bounds: np.ndarray,
    pieces: Rows,
    weights: np.ndarray,
    window: int,
    shares: tuple[float, float, float],
) -> np.ndarray:
    """float32 (n_mentions, width): the sum of three vectors, whose lengths are `shares`.

    They are the `window` other words on each side of the mention; those around all mentions of its word in the text;
    and the word itself. A word with no other near it gets zeros.

    terms : (n_mentions,), each a row of `pieces`; text i owns `terms[bounds[i]:bounds[i + 1]]`
    words : (n_mentions,), numbered as they come, and equal for the mentions of one term in one text
    """
    result = np.zeros((len(terms), weights.shape[1]), np.float32)
    own, pooled = np.zeros_like(result), np.zeros_like(result)  # a row per word
    n_words = 0
    for at in range(len(terms)):
        if words[at] == n_words:
            for piece in pieces[1][pieces[0][terms[at]] : pieces[0][terms[at] + 1]]:
                _add(own[n_words], 1.0, weights[piece])
            n_words += 1
    for text in range(len(bounds) - 1):
        first, stop, around = bounds[text], bounds[text + 1], np.zeros(weights.shape[1], np.float32)
        for at in range(first, min(first + window, stop)):
            _add(around, 1.0, own[words[at]])
        for at in range(first, stop):
            if at + window < stop:
                _add(around, 1.0, own[words[at + window]])
            if at - window > first:
                _add(around, -1.0, own[words[at - window - 1]])
            repeats = 0
            for other in range(max(first, at - window), min(at + window + 1, stop)):
                repeats += words[other] == words[at]
            _add(result[at], 1.0, around)
            _add(result[at], -1.0 * repeats, own[words[at]])
            _add(pooled[words[at]], 1.0, result[at])
    for word in range(n_words):
        factor = _to_length(pooled[word], shares[1])
        pooled[word] *= np.float32(factor)
        _add(pooled[word], _to_length(own[word], shares[2]) if factor else 0.0, own[word])
    for at in range(len(terms)):
        row, shared, scale = result[at], pooled[words[at]], np.float32(_to_length(result[at], shares[0]))
        for column in range(len(row)):
            row[column] = scale * row[column] + shared[column]
    return result
