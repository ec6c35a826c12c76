"""The matrix of texts by features, kept in factors so that it is never built."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from sortal.matrices import times, used_columns


@dataclass(frozen=True)
class Design:
    """The matrix is `[dense, counts @ term_features, pairs]`. `columns` places its columns in the full design."""

    dense: np.ndarray  # (n_texts, n_dense)
    counts: sp.csr_array  # (n_texts, n_terms)
    term_features: sp.csr_array  # (n_terms, n_sparse)
    pairs: sp.csr_array  # (n_texts, n_pairs)
    columns: np.ndarray

    def __len__(self) -> int:
        return len(self.dense)

    def take(self, texts: np.ndarray) -> "Design":
        """These texts, without the columns that are empty for them."""
        counts, terms = used_columns(self.counts[texts])
        term_features, features = used_columns(self.term_features[terms])
        pairs, used_pairs = used_columns(self.pairs[texts])
        n_dense, n_sparse = self.dense.shape[1], self.term_features.shape[1]
        kept = np.concatenate([np.arange(n_dense), n_dense + features, n_dense + n_sparse + used_pairs])
        return Design(self.dense[texts], counts, term_features, pairs, self.columns[kept])

    def times(self, weights: np.ndarray) -> np.ndarray:
        """The matrix times `weights` (n_columns, k)."""
        dense, sparse, pairs = np.split(weights, np.cumsum([self.dense.shape[1], self.term_features.shape[1]]))
        return self.dense @ dense + times(self.counts, times(self.term_features, sparse)) + times(self.pairs, pairs)

    def transposed_times(self, values: np.ndarray) -> np.ndarray:
        """The matrix, transposed, times `values` (n_texts, k)."""
        sparse = times(self.term_features, times(self.counts, values, transposed=True), transposed=True)
        return np.concatenate([(values.T @ self.dense).T, sparse, times(self.pairs, values, transposed=True)])
