"""Penalised softmax or logistic regression, given only products with the texts' Gram matrix."""

from collections.abc import Callable

import numpy as np

from sortal.inference.links import sigmoid, softmax
from sortal.kernels import blocks

Product = Callable[[np.ndarray], np.ndarray]

_MANY_CATEGORIES, _LARGEST_GRAM = 50, 6_000
_LONGEST_MOVE = 8.0  # of any score in one Newton step, which a flat loss would otherwise send far off


def cheapest(gram_times: Product, n_texts: int, k: int, steps: int) -> Product:
    """With many categories and few texts for each, writing the Gram matrix out costs less than the steps."""
    if k < _MANY_CATEGORIES or n_texts > min(k * steps // 2, _LARGEST_GRAM):
        return gram_times
    pieces = (np.eye(n_texts, block.stop - block.start, -block.start, np.float32) for block in blocks(n_texts, 250))
    return np.hstack(list(map(gram_times, pieces))).__matmul__


def minimise(
    gram_times: Product,
    scores: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    penalty: float,
    steps: int,
    multi_label: bool,
    coupled: bool = False,
) -> np.ndarray:
    """Conjugate gradients on the weights, written as a mix of the texts' rows: the result is each text's part.

    So every vector has a row per text, not per feature, and the line search needs no product with the design.
    With several labels the columns are separate problems, and each takes its own steps, unless `gram_times` has them
    `coupled`.
    """
    separately = multi_label and not coupled
    link, over = sigmoid if multi_label else softmax, "j" if separately else ""

    def dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.einsum(f"ij,ij->{over}", left, right)

    weights = weights[:, None]
    duals, direction, move, last_pull = (np.zeros_like(targets) for _ in range(4))
    probabilities, last_size = link(scores), np.float32(np.inf)
    gradient = weights * (probabilities - targets)
    for _ in range(steps):
        pull = gram_times(gradient)
        size = dot(gradient, pull)
        kept = np.maximum(size - dot(gradient, last_pull), 0) / last_size
        direction, move = kept * direction - gradient, kept * move - pull
        last_pull, last_size = pull, np.maximum(size, np.float32(1e-20))
        longest = _LONGEST_MOVE / (np.abs(move).max(0 if separately else None) + np.float32(1e-9))
        stiffness = penalty * np.abs(dot(direction, move)) + np.float32(1e-20)
        length = last_slope = np.zeros_like(size)
        for _ in range(2):
            change = probabilities * move
            change -= probabilities * (change if multi_label else change.sum(1, keepdims=True))
            slope = dot(gradient, move)
            newton = np.clip(-slope / (np.abs(dot(weights * change, move)) + stiffness), -longest, longest)
            # Past the lowest point, Newton's step can swing back as far as it came, for ever. The secant cannot.
            secant = -length * np.abs(slope) / (np.abs(slope) + np.abs(last_slope) + np.float32(1e-20))
            length, last_slope = np.where(np.sign(slope) * last_slope < 0, secant, newton), slope
            duals += length * direction
            scores += length * move
            probabilities = link(scores)
            gradient = weights * (probabilities - targets) + penalty * duals
    return duals
