"""Which rows to hold out from which fit. Copies of a text always go together."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp


class Split(NamedTuple):
    """Row numbers: those that a fit sees, and those that it is then tested on."""

    fitted: np.ndarray
    tested: np.ndarray


class Strata:
    """The labelled groups of copies among `rows`, shuffled within their rarest category, to be shared out evenly."""

    def __init__(self, rows: np.ndarray, known: np.ndarray, members: sp.csr_array, groups: np.ndarray, seed: int):
        self.rows, self._known, self._groups = rows, known[rows], groups[rows]
        pairs = members[rows].tocoo()
        self._holders = sp.csc_array(
            (np.ones(pairs.nnz), (self._groups[pairs.row], pairs.col)), shape=(groups.max() + 1, members.shape[1])
        )
        rarity = 1 / np.diff(self._holders.indptr).clip(1)
        rarest = sp.csr_array(self._holders.sign() * rarity).argmax(1)
        shuffled = np.random.default_rng(seed).permutation(np.unique(self._groups[self._known]))
        self._order = shuffled[np.argsort(rarest[shuffled], kind="stable")]
        self._strata = rarest[self._order]

    def splits(self, count: int) -> list[Split]:
        """`count` folds, or fewer if labels are few. Every fit keeps a labelled text of each category."""
        folds = np.full(self._holders.shape[0], -1)
        folds[self._order] = np.arange(len(self._order)) % count
        for holders in np.split(self._holders.indices, self._holders.indptr[1:-1]):
            if len(set(folds[holders])) == 1:
                folds[holders[0]] = -1
        folds = folds[self._groups]
        return [
            Split(self.rows[folds != fold], self.rows[(folds == fold) & self._known])
            for fold in np.unique(folds[folds >= 0])
        ]

    def thinned(self, share: float) -> np.ndarray:
        """The rows that keep their label if each category keeps `share` of its own, rounded up."""
        ranks = np.arange(len(self._order)) - np.searchsorted(self._strata, self._strata)
        kept = self._order[ranks < share * np.bincount(self._strata)[self._strata]]
        return self.rows[np.isin(self._groups, kept) & self._known]


def stratified_folds(strata: Sequence[Hashable], n_folds: int, seed: int = 0) -> np.ndarray:
    """Each row's fold. The rows of each stratum are shuffled, and go to the folds in turn."""
    folds, seen = np.zeros(len(strata), int), Counter[Hashable]()
    for row in np.random.default_rng(seed).permutation(len(strata)).tolist():
        folds[row] = seen[strata[row]] % n_folds
        seen[strata[row]] += 1
    return folds
