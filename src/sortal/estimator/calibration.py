"""Stage 4, calibration: turning scores into probabilities that mean what they say."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from sortal.inference.links import sigmoid, softmax
from sortal.matrices import one_hot

Confidence = Callable[[np.ndarray], np.ndarray]


def of_the_best(scores: np.ndarray) -> np.ndarray:
    return softmax(scores).max(1)


def of_the_set(scores: np.ndarray) -> np.ndarray:
    return sigmoid(np.abs(scores)).prod(1)


def likely_accuracy(first: np.ndarray, spread: np.ndarray, graph: sp.csr_array) -> float:
    """A guess at the share that is right, for want of labels.

    Where the categories are really there, neighbours end up in the same one, and the first guess was clear already.
    Neighbours also agree if one category has swallowed the rest, but then the first guess is not confirmed.
    """
    best = spread.argmax(1)
    agreed = ((graph @ one_hot(best, spread.shape[1])).argmax(1) == best).mean()
    confirmed, clear = (first.argmax(1) == best).mean(), of_the_best(first).mean()
    return float(min(1.15 * agreed**3 * clear**0.25, 1.05 * confirmed, 0.97))


def factor_for(scores: np.ndarray, accuracy: float, confidence: Confidence = of_the_best) -> float:
    """The inverse temperature under which the mean confidence of `scores` is `accuracy`."""
    scores = scores[:: 1 + scores.size // 100_000]
    low, high = 0.05, 20.0
    for _ in range(14):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if confidence(middle * scores).mean() < accuracy else (low, middle)
    return low


def tested_factor(
    held_out: np.ndarray, right: np.ndarray, usual: float, worth: float, confidence: Confidence = of_the_best
) -> float:
    """The factor on `held_out` scores that makes their mean confidence the share that is `right`.

    It is shrunk toward `usual`, which is `worth` so many texts.
    """
    if not held_out.any():
        return usual
    accuracy = (right.sum() + worth * confidence(usual * held_out).mean()) / (len(held_out) + worth)
    return factor_for(held_out, accuracy, confidence)


def thresholds(scores: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each category, the score over which to choose it: the one that gives the best F1 on these texts.

    A threshold shared by all is found first, and a category moves from it the further the more examples it has.
    """
    if not (weights @ truth).any():
        return np.zeros(scores.shape[1], np.float32)
    candidates = np.linspace(-4, 3, 57, dtype=np.float32)
    weighted = truth * weights[:, None]
    hits, chosen = np.zeros((2, len(candidates), scores.shape[1]))
    for at, candidate in enumerate(candidates):
        over = sigmoid(3 * (scores - candidate))  # a soft step, so that one lucky text does not decide
        hits[at], chosen[at] = (over * weighted).sum(0), weights @ over
    examples = weighted.sum(0)
    overall = 2 * hits.sum(1) / (chosen.sum(1) + examples.sum())
    own = candidates[(2 * hits / (chosen + examples + 1e-9)).argmax(0)]
    shared = candidates[overall.argmax()] * examples.sum() / (examples.sum() + 3)
    return (shared + (own - shared) * examples / (examples + 30)).astype(np.float32)
