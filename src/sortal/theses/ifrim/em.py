"""Expectation-maximisation for P(f|t) = sum_c P(f|c) P(c|t), with features f, concepts c and topics t."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import logsumexp, softmax, xlogy

from sortal.senses.glosses import gloss_similarity


class Tables(NamedTuple):
    """Probabilities, whose columns sum to 1; or counts in the same shapes."""

    features: sp.csr_array  # (n_features, n_concepts): P(f|c), stored only for a feature's own senses
    concepts: np.ndarray  # (n_concepts, n_topics): P(c|t)

    def normalised(self) -> "Tables":
        totals = self.features.sum(axis=0)[self.features.indices]
        return Tables(self.with_features(self.features.data / totals), self.concepts / self.concepts.sum(axis=0))

    def with_features(self, values: np.ndarray) -> sp.csr_array:
        return sp.csr_array((values, self.features.indices, self.features.indptr), shape=self.features.shape)

    def emissions(self) -> np.ndarray:
        """(n_features, n_topics): P(f|t)."""
        return self.features @ self.concepts


@dataclass(frozen=True)
class Problem:
    """What the tables must explain. `prior` holds the counts that a Dirichlet prior adds to each of them."""

    counts: np.ndarray  # (n_features, n_topics), from the labelled texts
    log_topics: np.ndarray  # log P(t)
    prior: Tables
    unlabelled: sp.csr_array  # (n_texts, n_features)
    discount: float  # what an unlabelled text weighs beside a labelled one

    def step(self, tables: Tables) -> Tables:
        """One round. P(c|f,t) is never stored: it is P(f|c) P(c|t) / P(f|t), so both sums over it are products."""
        emissions = tables.emissions()
        topics = softmax(self.unlabelled @ np.log(emissions) + self.log_topics, axis=1)
        ratios = (self.counts + self.discount * (self.unlabelled.T @ topics)) / emissions
        features = tables.features.data * gloss_similarity(tables.features, ratios, tables.concepts)
        concepts = tables.concepts * (tables.features.T @ ratios)
        return Tables(
            tables.with_features(features + self.prior.features.data), concepts + self.prior.concepts
        ).normalised()

    def objective(self, tables: Tables) -> float:
        """The log posterior up to a constant, which no step lowers."""
        logs = np.log(tables.emissions())
        unlabelled = logsumexp(self.unlabelled @ logs + self.log_topics, axis=1).sum()
        prior = xlogy(self.prior.features.data, tables.features.data).sum()
        prior += xlogy(self.prior.concepts, tables.concepts).sum()
        return float((self.counts * logs).sum() + self.discount * unlabelled + prior)
