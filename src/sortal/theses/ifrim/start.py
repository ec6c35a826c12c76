"""Pruning and pre-initialisation: which concepts a model has, and what it believes of them before any round of EM."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax

from sortal.matrices import one_hot, scaled, shares, squares, unit, used_columns, with_data
from sortal.senses.contexts import SenseContexts
from sortal.senses.glosses import gloss_similarity
from sortal.senses.lexicon import vectors_for
from sortal.senses.walks import walked_vectors
from sortal.thesaurus import Thesaurus
from sortal.theses.ifrim.em import Tables

_CONTEXT_FEATURES = 500  # the best features make the contexts of words and topics, which keeps those small
_SENSE_SHARPNESS = 8  # a cosine's worth in log-odds among a word's senses, as in disambiguation


class Pruned(NamedTuple):
    """The model's concepts: the features' own senses, then one for each feature that has none."""

    senses: sp.csr_array  # (n_features, len(indices)): P(c|f)
    indices: np.ndarray  # in the thesaurus

    @classmethod
    def of(cls, senses: sp.csr_array) -> "Pruned":
        return cls(*used_columns(senses))

    def tables(self, totals: np.ndarray, leanings: np.ndarray) -> Tables:
        """Tables under which features are about as common as `totals`, and topics favour concepts by `leanings`."""
        alone = np.flatnonzero(np.diff(self.senses.indptr) == 0)
        senses = sp.hstack([self.senses, one_hot(alone, len(totals)).T], format="csr")
        joint = scaled(senses, np.sqrt(totals)).astype(np.float64)  # the root keeps a few long texts from ruling
        leanings = np.vstack([leanings, np.zeros((len(alone), leanings.shape[1]))])
        return Tables(joint, joint.sum(axis=0)[:, None] * softmax(leanings, axis=1)).normalised()


class _Space(NamedTuple):
    """Concepts and features as vectors that can be compared."""

    concepts: np.ndarray
    features: np.ndarray
    weight: float  # of a standard deviation of similarity, in log-odds among topics


def _spaces(pruned: Pruned, words: Sequence[str], thesaurus: Thesaurus) -> Iterator[_Space]:
    """Section 4.1's bags of words; and for English, the vectors of glosses."""
    contexts = SenseContexts.of(thesaurus, 2)
    features, stems = used_columns(contexts.bags(words))
    yield _Space(contexts.vectors(pruned.indices)[:, stems].toarray(), features.toarray() * contexts.idf[stems], 0.15)
    if vectors := vectors_for(thesaurus):
        concepts = walked_vectors(thesaurus, vectors)[pruned.indices]
        lengths = np.sqrt(squares(vectors.embed(words)))
        yield _Space(concepts, scaled(pruned.senses[: len(words)] @ concepts, lengths), 0.35)


def by_similarity(
    pruned: Pruned, words: Sequence[str], thesaurus: Thesaurus, counts: sp.csr_array, members: sp.csr_array
) -> tuple[Pruned, np.ndarray]:
    """Senses reweighed by the texts that their words occur in; and (n_concepts, n_topics), each one's leaning.

    words : the features, best first
    counts : (n_texts, n_features)
    members : (n_texts, n_topics), with an empty row for an unlabelled text
    """
    texts = unit(counts.sqrt())
    best = texts[:, :_CONTEXT_FEATURES]
    companions = (texts.T @ best).toarray()
    np.fill_diagonal(companions, 0)
    topics = (members.T @ best).toarray()
    fits, leanings = np.zeros(pruned.senses.nnz), np.zeros((len(pruned.indices), members.shape[1]))
    for space in _spaces(pruned, words[:_CONTEXT_FEATURES], thesaurus):
        fits += gloss_similarity(pruned.senses, unit(companions @ space.features), space.concepts)
        centres = unit(topics @ space.features)
        cosines = space.concepts @ unit(centres - centres.mean(axis=0)).T
        leanings += space.weight * cosines / (cosines.std() + 1e-9)
    senses = shares(with_data(pruned.senses, pruned.senses.data * np.exp(_SENSE_SHARPNESS * fits)))
    return Pruned(senses, pruned.indices), leanings


def at_random(like: Tables, random: np.random.RandomState) -> Tables:
    features = like.with_features(random.uniform(0.01, 1, like.features.nnz))
    return Tables(features, random.uniform(0.01, 1, like.concepts.shape)).normalised()
