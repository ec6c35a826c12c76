"""Which points lie near each other."""

import numpy as np
import scipy.sparse as sp

from sortal.kernels import blocks
from sortal.matrices import shares, squares, unit

_NEIGHBOURHOOD = 5_000  # a graph joins points within blocks of this many, so the work grows linearly
_ROWS_AT_ONCE = 500


def whitened(points: np.ndarray, damping: float = 3.0) -> np.ndarray:
    """Centred unit rows, with the strongest axes shrunk so that they do not drown the finer ones.

    `damping` is added to each axis's variance, as a multiple of their mean, so that the faintest stay faint.
    """
    points = points - points.mean(0)
    mean_variance = squares(points).sum() / points.shape[1] + 1e-9
    if len(points) < points.shape[1]:  # the same axes, from the shorter side
        variances, axes = np.linalg.eigh(points @ points.T / mean_variance)
        return unit(axes * np.sqrt(variances.clip(0) / (variances.clip(0) + damping)))
    variances, axes = np.linalg.eigh(points.T @ points / mean_variance)
    points = points @ (axes / np.sqrt(variances.clip(0) + damping))  # the centred copy is freed before the next is made
    return unit(points)


def nearest(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The places of each unit row's `count` nearest others, in no order, and their cosines. Fewer if there are few."""
    count = max(min(count, len(points) - 1), 0)
    places, cosines = [], []
    for block in blocks(len(points), _ROWS_AT_ONCE):
        close = points[block] @ points.T
        np.fill_diagonal(close[:, block.start :], -2)
        places.append(np.argpartition(close, -count, axis=1)[:, len(points) - count :])
        cosines.append(np.take_along_axis(close, places[-1], 1))
    return np.vstack(places), np.vstack(cosines)


def neighbour_graph(points: np.ndarray, count: int) -> sp.csr_array:
    """Rows that sum to 1, over a point's nearest and those whose nearest it is. The points must be in random order."""
    parts = []
    for part in np.array_split(points, 1 + len(points) // _NEIGHBOURHOOD):
        places, cosines = nearest(part, count)
        entries = cosines.clip(1e-3).ravel() ** 2, places.ravel(), places.shape[1] * np.arange(len(part) + 1)
        parts.append(sp.csr_array(entries, shape=(len(part), len(part))))
    graph = sp.block_diag(parts, format="csr")
    return shares(sp.csr_array(graph + graph.T))
