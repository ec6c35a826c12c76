"""Going up a thesaurus from many concepts at once: to a depth below the root, or by a number of steps."""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from sortal.thesaurus import Thesaurus


class Hierarchy:
    """A concept's depth is the length of its longest path to a root, and its parent is the next step on that path."""

    def __init__(self, broader: csr_array) -> None:
        self._broader = broader.astype(bool)
        narrower, wider = _without_cycles(broader)
        self.depths = np.zeros(broader.shape[0], np.int64)
        while (shallow := self.depths[narrower] <= self.depths[wider]).any():
            np.maximum.at(self.depths, narrower[shallow], self.depths[wider[shallow]] + 1)
        on_path = self.depths[narrower] == self.depths[wider] + 1
        children, firsts = np.unique(narrower[on_path], return_index=True)
        self._parents = np.full(len(self.depths), -1)
        self._parents[children] = wider[on_path][firsts]

    @staticmethod
    @lru_cache(maxsize=4)
    def of(thesaurus: Thesaurus) -> "Hierarchy":
        return Hierarchy(thesaurus.links("broader"))

    def at_depth(self, concepts: np.ndarray, depth: int) -> csr_array:
        """bool (len(concepts), n_concepts): each one's ancestor at `depth`, or nothing for one that is shallower."""
        rows = np.flatnonzero(self.depths[concepts] >= depth)
        found = concepts[rows]
        while (deep := self.depths[found] > depth).any():
            found[deep] = self._parents[found[deep]]
        return self._marks(rows, found, len(concepts))

    def within(self, concepts: np.ndarray, height: int) -> csr_array:
        """bool (len(concepts), n_concepts): each one, and its ancestors up to `height` steps above it on any path."""
        reached = newest = self._marks(np.arange(len(concepts)), concepts, len(concepts))
        while height > 0 and newest.nnz:
            newest = newest @ self._broader > reached
            reached, height = reached + newest, height - 1
        return reached

    def _marks(self, rows: np.ndarray, concepts: np.ndarray, n_rows: int) -> csr_array:
        return csr_array((np.ones(len(rows), bool), (rows, concepts)), shape=(n_rows, len(self.depths)))


def _without_cycles(broader: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The two ends of each link. Of the links on a cycle, only those that lead nearer to a root stay."""
    narrower, wider = broader.nonzero()
    _, components = connected_components(broader, connection="strong")
    roots = np.flatnonzero(np.diff(broader.indptr) == 0)
    distances = dijkstra(broader.T, indices=roots, unweighted=True, min_only=True)
    kept = (components[narrower] != components[wider]) | (distances[wider] < distances[narrower])
    return narrower[kept], wider[kept]
