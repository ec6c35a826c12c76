"""Grouping texts: many small clusters, merged for as long as two of them are closely linked."""

from functools import partial
from math import isqrt
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.cluster import kmeans_plusplus

from sortal.matrices import one_hot, unit
from sortal.neighbours import neighbour_graph
from sortal.progress import track

_SMOOTHING_STEPS, _SELF_WEIGHT = 3, 0.3
_STARTS, _ROUNDS = 5, 15
_CLUSTERS_PER_ROOT = 1.3  # times the square root of the number of texts
_SAME_THEME = 1.2  # links between two clusters, as a multiple of what chance would give


class Neighbourhood:
    """Texts linked to their nearest. `points` are drawn toward their neighbours, which evens out their wording."""

    def __init__(self, points: np.ndarray) -> None:
        graph = neighbour_graph(points, isqrt(len(points)))
        for _ in range(_SMOOTHING_STEPS):
            points = unit(graph @ points + _SELF_WEIGHT * points)
        self.points, self._links = points, sp.csr_array(graph + graph.T)

    def themes(self, count: int | None = None) -> np.ndarray:
        """Each text's cluster, of `count` if that is given. Every text has one."""
        many = min(max(round(_CLUSTERS_PER_ROOT * len(self.points) ** 0.5), 2 * (count or 0)), len(self.points))
        small = max(
            map(partial(self._k_means, many), track(range(_STARTS), "Finding themes", _STARTS)), key=self._tightness
        )
        return self._settled(self._merged(small, count or 2, 0 if count else _SAME_THEME)[small])

    def lifts(self, clusters: np.ndarray) -> np.ndarray:
        """The links between each two clusters, as a multiple of what chance would give."""
        return _lifts(_summed(self._links, clusters).toarray())

    def _k_means(self, count: int, seed: int) -> np.ndarray:
        starts = kmeans_plusplus(self.points, count, random_state=seed)[0]
        return self._settled(renumbered((self.points @ starts.T).argmax(1)))

    def _settled(self, clusters: np.ndarray) -> np.ndarray:
        """Move each text to its nearest centre, again and again, but stop short of emptying a cluster."""
        for _ in range(_ROUNDS):
            moved = (self.points @ centres_of(self.points, clusters).T).argmax(1)
            if (moved == clusters).all() or len(np.unique(moved)) <= clusters.max():
                break
            clusters = moved
        return clusters

    def _tightness(self, clusters: np.ndarray) -> float:
        return float(np.linalg.norm(members_of(clusters) @ self.points, axis=1).sum())

    def _merged(self, clusters: np.ndarray, fewest: int, least_lift: float) -> np.ndarray:
        """A group for each cluster. The two with the most links for their sizes are joined, again and again."""
        links, groups = _summed(self._links, clusters).toarray(), np.arange(clusters.max() + 1)
        while groups.max() >= fewest:
            lift = _lifts(_summed(links, groups))
            np.fill_diagonal(lift, -1)
            first, second = np.unravel_index(lift.argmax(), lift.shape)
            if lift[first, second] < least_lift:
                break
            groups = renumbered(np.where(groups == second, first, groups))
        return groups


def _summed(links: Any, clusters: np.ndarray) -> Any:
    members = members_of(clusters)
    return members @ links @ members.T


def _lifts(links: np.ndarray) -> np.ndarray:
    return links * links.sum() / np.outer(links.sum(1), links.sum(1))


def members_of(clusters: np.ndarray) -> sp.csr_array:
    """(n_clusters, n_texts): a 1 for each member. A text marked -1 is in no cluster."""
    return sp.csr_array(one_hot(clusters, clusters.max() + 1).T)


def centres_of(points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    return unit(members_of(clusters) @ points)


def margins_of(points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """By how much each text is nearer to its cluster than to any other. One that has two topics has a small margin."""
    cosines, rows = points @ centres_of(points, clusters).T, np.arange(len(points))
    own = cosines[rows, clusters]
    cosines[rows, clusters] = 0
    return own - cosines.max(1)


def renumbered(clusters: np.ndarray) -> np.ndarray:
    return np.unique(clusters, return_inverse=True)[1]
