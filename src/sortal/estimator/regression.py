"""Penalised softmax or logistic regression on a `Design`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sortal.inference.links import sigmoid, softmax
from sortal.kernels import blocks
from sortal.views.design import Design

Product = Callable[[np.ndarray], np.ndarray]

_MANY_CATEGORIES, _LARGEST_GRAM = 200, 6_000
_LONGEST_MOVE = 8.0  # of any score in one Newton step, which a flat loss would otherwise send far off


class Linear(NamedTuple):
    """Scores are the full design times `weights`, plus `offsets`."""

    weights: np.ndarray
    offsets: np.ndarray

    def scores(self, design: Design) -> np.ndarray:
        whole = len(design.columns) == len(self.weights)
        return design.times(self.weights if whole else self.weights[design.columns]) + self.offsets

    def scaled(self, factor: float | np.ndarray, shift: float | np.ndarray = 0.0) -> "Linear":
        """The weights that give `factor * (scores - shift)`. Either may be one number per category."""
        factor = np.asarray(factor, np.float32)
        return Linear(self.weights * factor, ((self.offsets - shift) * factor).astype(np.float32))

    def centred(self) -> "Linear":
        """The same softmax, with each text's scores summing to 0."""
        return Linear(self.weights - self.weights.mean(1, keepdims=True), self.offsets - self.offsets.mean())

    def plus(self, other: "Linear") -> "Linear":
        return Linear(self.weights + other.weights, self.offsets + other.offsets)


def regress(
    design: Design,
    gains: np.ndarray,
    targets: np.ndarray,
    trust: np.ndarray,
    *,
    penalty: float,
    steps: int,
    bias: float = 0.0,
    centre: np.ndarray | None = None,
    start: np.ndarray | None = None,
    separately: bool = False,
) -> Linear:
    """Fit `targets` (n_texts, k), each text counting by its `trust`; `separately` makes each column a yes or no.

    `gains` holds the square of a factor for each column of the full design. Texts are centred on their mean, weighted
    by `centre` or else by `trust`, and `bias` is the square of one more, constant, feature.
    With `start`, scores that the texts have already, the result is what to add to those.
    """
    centre = trust if centre is None else centre
    centre = (centre / centre.sum()).astype(np.float32)
    own_gains = gains[design.columns, None]

    def weights_of(duals: np.ndarray) -> np.ndarray:
        weights = design.transposed_times(duals - np.outer(centre, duals.sum(0)))
        weights *= own_gains
        return weights

    def gram_times(duals: np.ndarray) -> np.ndarray:
        scores = design.times(weights_of(duals))
        return scores - centre @ scores + bias * duals.sum(0)

    scores = np.zeros_like(targets) if start is None else start.astype(np.float32)
    duals = _minimise(
        _cheapest(gram_times, len(targets), targets.shape[1], steps),
        scores,
        targets,
        trust.astype(np.float32),
        penalty,
        steps,
        separately,
    )
    own_weights, weights = weights_of(duals), np.zeros((len(gains), targets.shape[1]), np.float32)
    weights[design.columns] = own_weights
    return Linear(weights, bias * duals.sum(0) - centre @ design.times(own_weights))


def _cheapest(gram_times: Product, n_texts: int, k: int, steps: int) -> Product:
    """With hundreds of categories and few texts for each, writing the Gram matrix out costs less than the steps."""
    if k < _MANY_CATEGORIES or n_texts > min(k * steps // 2, _LARGEST_GRAM):
        return gram_times
    pieces = (np.eye(n_texts, block.stop - block.start, -block.start, np.float32) for block in blocks(n_texts, k))
    return np.hstack(list(map(gram_times, pieces))).__matmul__


def _minimise(
    gram_times: Product,
    scores: np.ndarray,
    targets: np.ndarray,
    trust: np.ndarray,
    penalty: float,
    steps: int,
    separately: bool,
) -> np.ndarray:
    """Conjugate gradients on the weights, written as a mix of the texts' rows: the result is each text's part.

    So every vector has a row per text, not per feature, and the line search needs no product with the design.
    Where the columns are separate problems, each takes its own steps.
    """
    link, over = (sigmoid, "j") if separately else (softmax, "")

    def dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.einsum(f"ij,ij->{over}", left, right)

    trust = trust[:, None]
    duals, direction, move, last_pull = (np.zeros_like(targets) for _ in range(4))
    probabilities, last_size = link(scores), np.float32(np.inf)
    gradient = trust * (probabilities - targets)
    for _ in range(steps):
        pull = gram_times(gradient)
        size = dot(gradient, pull)
        kept = np.maximum(size - dot(gradient, last_pull), 0) / last_size
        direction, move = kept * direction - gradient, kept * move - pull
        last_pull, last_size = pull, np.maximum(size, np.float32(1e-20))
        longest = _LONGEST_MOVE / (np.abs(move).max(0 if separately else None) + np.float32(1e-9))
        stiffness = penalty * np.abs(dot(direction, move)) + np.float32(1e-20)
        for _ in range(2):
            change = probabilities * move
            change -= probabilities * (change if separately else change.sum(1, keepdims=True))
            length = np.clip(-dot(gradient, move) / (np.abs(dot(trust * change, move)) + stiffness), -longest, longest)
            duals += length * direction
            scores += length * move
            probabilities = link(scores)
            gradient = trust * (probabilities - targets) + penalty * duals
    return duals
