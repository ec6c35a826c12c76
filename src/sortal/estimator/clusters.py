"""Self-training: letting the way that texts cluster correct a first guess at their categories."""

import numpy as np
import scipy.sparse as sp

from sortal.inference.links import softmax
from sortal.matrices import one_hot, scaled, shares, squares, times, unit
from sortal.views.views import Views

_TOPICS, _DIMENSIONS = 192, 448
_NEIGHBOURS, _NEIGHBOURHOOD = 10, 5_000  # neighbours are sought within blocks of texts, so the work grows linearly
_ROUNDS, _TEMPERATURE = 5, 0.2
_PLENTY = 100  # texts per category, from which on the pool's clusters and sizes are taken at face value


def standard(scores: np.ndarray) -> np.ndarray:
    """Scores with each row's mean at 0, and a spread of 1 overall."""
    scores = scores - scores.mean(1, keepdims=True)
    return scores / (scores.std() + np.float32(1e-6))


class Clusters:
    """Some texts of a pool as points in a dense space, and the graph of their nearest neighbours."""

    def __init__(self, views: Views, texts: np.ndarray, random: np.random.Generator) -> None:
        # Function words would cluster the texts by their phrasing.
        topics = _topics(views.counts[texts] @ scaled(views.stems, views.pool.rows.content), random)
        blocks = [
            (views.vectors[texts], 1.3 * views.trust_in_vectors),
            (views.meanings[texts], views.trust_in_vectors),
            (topics, 0.75),
            (views.encoded[texts], 3),
        ]
        self.points = _whitened(np.hstack([_centred(block) * np.float32(share**0.5) for block, share in blocks]))
        parts = np.array_split(self.points, 1 + len(texts) // _NEIGHBOURHOOD)
        graph = sp.block_diag([_nearest(part) for part in parts], format="csr")
        self.graph = shares(sp.csr_array(graph + graph.T))

    def refine(self, first: np.ndarray, labels: np.ndarray, known: np.ndarray, shapeless: int) -> np.ndarray:
        """Better scores than `first`, which are `standard`. The catch-all, `shapeless`, forms no cluster.

        Each round compares every text with the centres of the others' guesses, never with its own, then mixes in
        the first guess and the neighbours' scores. `labels` are the targets of the texts that are `known`.
        """
        n_texts, n_categories = first.shape
        plenty = min(n_texts / n_categories / _PLENTY, 1.0)
        # The first guess weighs more the more labels it rests on, and the fewer texts a cluster would.
        anchor = 0.35 * float(1 + known.sum() / n_categories) ** 0.7 * (_PLENTY * n_categories / n_texts) ** 0.6
        smoothing, scores = 0.3 * plenty**0.3, first
        for _ in range(_ROUNDS):
            guesses = np.where(known[:, None], labels, softmax(scores / _TEMPERATURE))
            nearness = self._nearness(scaled(guesses, guesses.max(1) ** 2))
            if shapeless >= 0:
                nearness[:, shapeless] = first[:, shapeless]
            scores = standard(nearness + anchor * first)
            scores = (1 - smoothing) * scores + smoothing * times(self.graph, scores)
            # Sizes are estimated, never forced: making them equal is ruinous on skewed texts.
            scores += 0.25 * plenty**0.5 * np.log(guesses.sum(0) + 1)
        return scores - scores.mean(1, keepdims=True)

    def likely_accuracy(self, first: np.ndarray, refined: np.ndarray) -> float:
        """A guess at the share that is right, for want of labels: texts agree with their neighbours, and with the first
        guess, more where the categories are really there.
        """
        best = refined.argmax(1)
        neighbours = (self.graph @ one_hot(best, refined.shape[1])).argmax(1) == best
        return float(neighbours.mean() ** 1.5 * (first.argmax(1) == best).mean() ** 0.5)

    def _nearness(self, members: np.ndarray) -> np.ndarray:
        """The cosine of each text with each category's centre, less that text's own part in it."""
        sizes = members.sum(0) + 2
        own = members / sizes
        centres = own.T @ self.points
        middle = centres.mean(0)
        centres -= np.outer(own.sum(0), middle)
        points = self.points - middle
        dots, lengths, spreads = points @ centres.T, squares(points)[:, None], squares(centres)
        others = (spreads - 2 * own * dots + own**2 * lengths).clip(0) + 0.1 * spreads.mean() + 1e-9
        return standard((dots - own * lengths) / np.sqrt(others))


def _centred(rows: np.ndarray) -> np.ndarray:
    rows = unit(rows)
    return unit(rows - rows.mean(0))


def _topics(stems: sp.csr_array, random: np.random.Generator) -> np.ndarray:
    """Latent semantic analysis by subspace iteration, on the texts' side, which is the shorter."""
    stems = unit(stems)
    stems = stems[:, np.bincount(stems.indices, minlength=stems.shape[1]) > 1]
    basis = random.standard_normal((stems.shape[0], min(_TOPICS, stems.shape[0] // 2)), np.float32)
    for _ in range(3):
        basis = times(stems, times(stems, basis, transposed=True)).astype(np.float64)
        spreads, axes = np.linalg.eigh(basis.T @ basis)
        basis = (basis @ (axes / np.sqrt(spreads.clip(0) + 1e-6))).astype(np.float32)
    loadings = times(stems, basis, transposed=True)
    spreads, axes = np.linalg.eigh(loadings.T @ loadings)
    return basis @ (axes * np.sqrt(spreads.clip(0)))


def _whitened(points: np.ndarray) -> np.ndarray:
    """The main axes, with the strongest shrunk so that they do not drown the finer ones."""
    spreads, axes = np.linalg.eigh(points.T @ points * (points.shape[1] / (squares(points).sum() + 1e-9)))
    return unit(points @ (axes / np.sqrt(spreads.clip(0) + 3))[:, -_DIMENSIONS:])


def _nearest(points: np.ndarray) -> sp.csr_array:
    count = min(_NEIGHBOURS, len(points) - 1)
    columns, weights = [], []
    for start in range(0, len(points), 500):
        close = points[start : start + 500] @ points.T
        np.fill_diagonal(close[:, start:], -2)
        columns.append(np.argpartition(close, -count, axis=1)[:, len(points) - count :])
        weights.append(np.take_along_axis(close, columns[-1], 1).clip(1e-3) ** 2)
    offsets = count * np.arange(len(points) + 1)
    return sp.csr_array((np.vstack(weights).ravel(), np.vstack(columns).ravel(), offsets), shape=(len(points),) * 2)
