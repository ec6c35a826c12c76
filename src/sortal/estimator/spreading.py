"""Stage 2, spreading: letting the way that the texts cluster correct a first guess at their categories."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from sortal.estimator.settings import Settings
from sortal.estimator.training import TrainingSet
from sortal.inference.links import softmax
from sortal.matrices import scaled, squares, times, unit
from sortal.neighbours import neighbour_graph, whitened
from sortal.views.base import View

FEWEST_TEXTS = 20
_NEIGHBOURS = 10
_HALF_A_CLUSTER = 50  # texts per category, at which the centres count half
_ENOUGH_FOR_SIZES = 400  # texts


class Neighbourhood(NamedTuple):
    """The texts as points in one space, and the graph of their nearest neighbours there."""

    points: np.ndarray
    graph: sp.csr_array

    @classmethod
    def of(cls, views: Sequence[View], settings: Settings, random: np.random.Generator) -> "Neighbourhood":
        blocks = []
        for view in views:
            if (share := settings.point_shares.get(view.name)) and (points := view.points(random)) is not None:
                points = unit(points)
                blocks.append(unit(points - points.mean(0)) * np.float32(share**0.5))
        points = np.hstack(blocks)
        del blocks  # a fit's memory peaks here
        points = whitened(points, damping=4)
        return cls(points, neighbour_graph(points, _NEIGHBOURS))


def spread(
    first: np.ndarray, training: TrainingSet, known: np.ndarray, around: Neighbourhood, settings: Settings
) -> np.ndarray:
    """Better logits than `first`. In each round a text moves toward the centre that it is near, and its neighbours."""
    (n_texts, k), scores = first.shape, first
    # Centres count for more the more texts each has, and for less the more labels the first guess rests on.
    taught = float(1 + known.sum() / k)
    weight = taught**-0.3 * settings.centre_weight * n_texts / (n_texts + _HALF_A_CLUSTER * k)
    # Labels teach the sizes too, and few texts tell them only roughly.
    size_weight = settings.size_weight / taught * min(1, n_texts / _ENOUGH_FOR_SIZES) ** 0.5
    for _ in range(settings.rounds):
        guesses = np.where(known[:, None], training.targets, softmax(scores / settings.temperature))
        members, tree = scaled(guesses, guesses.max(1) ** 2), training.tree
        nearness = _nearness(around.points, members)
        for level, nodes in enumerate(tree.nodes[:-1]):
            nearness += settings.family_weight * _nearness(around.points, tree.totals(members, level))[:, nodes]
        scores = first + np.float32(weight) * nearness
        scores += settings.neighbour_weight * (times(around.graph, scores) - scores)
        # Sizes are estimated, never forced: making them equal is ruinous on skewed tables.
        scores += size_weight * np.log(guesses[~known].sum(0) + 1)
    return scores - scores.mean(1, keepdims=True)


def _nearness(points: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The cosine of each text with each category's centre, less that text's own part in it; scaled to vary by 1."""
    own = members / (members.sum(0) + 2)
    centres = own.T @ points
    middle = centres.mean(0)
    centres -= np.outer(own.sum(0), middle)
    points = points - middle
    dots, lengths, sizes = points @ centres.T, squares(points)[:, None], squares(centres)
    others = (sizes - 2 * own * dots + own**2 * lengths).clip(0) + 0.1 * sizes.mean() + 1e-9
    cosines = (dots - own * lengths) / np.sqrt(others)
    cosines -= cosines.mean(1, keepdims=True)
    return cosines / (cosines.std() + np.float32(1e-6))
