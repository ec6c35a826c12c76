"""Turning scores into probabilities that mean what they say, from texts that the scores' model did not see."""

import numpy as np

from sortal.classifiers.regression import sigmoid, softmax


def mixing_weights(opinions: np.ndarray, targets: np.ndarray, usual: np.ndarray, firmness: np.ndarray) -> np.ndarray:
    """The weights under which the softmax of the mixed `opinions` (n_opinions, n_texts, k) best predicts `targets`.

    They are shrunk toward `usual` by the precision matrix `firmness`, so that a few labels move them only a little.
    """

    def loss_and_probabilities(weights: np.ndarray) -> tuple[float, np.ndarray]:
        probabilities = softmax(np.tensordot(weights, opinions, 1))
        moved = weights - usual
        return moved @ firmness @ moved / 2 - (targets * np.log(probabilities + 1e-12)).sum(), probabilities

    weights = usual.astype(np.float64)
    loss, probabilities = loss_and_probabilities(weights)
    for _ in range(20):
        gradient = np.einsum("onk,nk->o", opinions, probabilities - targets) + firmness @ (weights - usual)
        weighted = opinions * probabilities
        means = weighted.sum(2)
        curvature = np.einsum("onk,pnk->op", weighted, opinions) - means @ means.T + firmness
        step = np.linalg.solve(curvature, gradient)
        while (trial := loss_and_probabilities(weights - step))[0] > loss and np.abs(step).max() > 1e-3:
            step /= 2
        weights, (loss, probabilities) = weights - step, trial
        if np.abs(step).max() < 1e-2:
            break
    return weights


def sharpness(scores: np.ndarray, targets: np.ndarray, usual: float, firmness: float) -> float:
    """The factor on `scores` that makes their mean confidence equal the share that is right, shrunk toward `usual`.

    `targets` may be probabilities. `firmness` is how many texts the usual factor is worth.
    """
    if not len(scores):
        return usual
    right = targets[np.arange(len(scores)), scores.argmax(1)].sum()

    def confidence(factor: float) -> float:
        return float(softmax(factor * scores).max(1).mean())

    wanted = (right + firmness * confidence(usual)) / (len(scores) + firmness)
    low, high = usual / 8, usual * 8
    for _ in range(12):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if confidence(middle) < wanted else (low, middle)
    return low


def thresholds(scores: np.ndarray, truth: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """For each category, the score over which to choose it: the one that gives the best F1 on these texts.

    A threshold shared by all is found first, and a category moves from it the further the more examples it has.
    """
    if not truth.any():
        return np.zeros(scores.shape[1], np.float32)
    candidates = np.linspace(-4, 2, 49, dtype=np.float32)
    weighted = truth * trust[:, None]
    hits, chosen = np.zeros((2, len(candidates), scores.shape[1]))
    for at, candidate in enumerate(candidates):
        over = sigmoid(3 * (scores - candidate))  # a soft step, so that one lucky text does not decide
        hits[at], chosen[at] = (over * weighted).sum(0), trust @ over
    examples = weighted.sum(0)
    overall = 2 * hits.sum(1) / (chosen.sum(1) + examples.sum())
    own = candidates[(2 * hits / (chosen + examples + 1e-9)).argmax(0)]
    shared = candidates[overall.argmax()]
    return (shared + (own - shared) * examples / (examples + 30)).astype(np.float32)
