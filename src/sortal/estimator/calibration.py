"""Turning scores into probabilities that mean what they say, from texts that the scores' model did not see."""

import numpy as np

from sortal.inference.links import sigmoid, softmax


def mixing_weights(opinions: np.ndarray, targets: np.ndarray, usual: np.ndarray, firmness: float) -> np.ndarray:
    """The weights under which the softmax of the mixed `opinions` (n_opinions, n_texts, k) best predicts `targets`.

    None is negative. They are shrunk toward the direction of `usual`, so that a few labels move them only a little;
    their overall size is nearly free.
    """
    tested = targets.max(0, initial=0) > 0.01  # labels say nothing on how to weigh the categories that they lack
    if tested.sum() > 1:
        opinions, targets = opinions[:, :, tested], targets[:, tested]
    else:
        opinions, targets = opinions[:, :0], targets[:0]
    usual = 2 * usual / usual.sum()
    precision = firmness * (np.eye(len(usual)) - 0.9 * np.outer(usual, usual) / (usual @ usual))

    def loss_and_probabilities(weights: np.ndarray) -> tuple[float, np.ndarray]:
        probabilities = softmax(np.tensordot(weights.astype(np.float32), opinions, 1))
        moved = weights - usual
        return moved @ precision @ moved / 2 - (targets * np.log(probabilities + 1e-12)).sum(), probabilities

    weights = usual
    loss, probabilities = loss_and_probabilities(weights)
    for _ in range(20):
        gradient = np.einsum("onk,nk->o", opinions, probabilities - targets) + precision @ (weights - usual)
        weighted = opinions * probabilities
        means = weighted.sum(2)
        curvature = np.einsum("onk,pnk->op", weighted, opinions) - means @ means.T + precision
        step = np.linalg.solve(curvature, gradient)
        while (trial := loss_and_probabilities(weights - step))[0] > loss and np.abs(step).max() > 1e-3:
            step /= 2
        weights, (loss, probabilities) = weights - step, trial
        if np.abs(step).max() < 1e-2:
            break
    return (weights.clip(0) if weights.max() > 0 else usual).astype(np.float32)


def factor_for(scores: np.ndarray, accuracy: float) -> float:
    """The factor on `scores` under which their mean confidence is `accuracy`."""
    scores = scores[:: 1 + len(scores) // 2_000]
    low, high = np.array([0.1, 20]) / (scores.std() + 1e-6)
    for _ in range(12):
        middle = float(low * high) ** 0.5
        low, high = (middle, high) if softmax(middle * scores).max(1).mean() < accuracy else (low, middle)
    return float(low)


def sharpness(scores: np.ndarray, truth: np.ndarray, usual: float, firmness: float) -> float:
    """The factor on held-out `scores` that makes their mean confidence equal the share that is right.

    `truth` may be probabilities. The factor is shrunk toward `usual`, which is worth `firmness` texts.
    """
    if not scores.any():
        return usual
    right = truth[np.arange(len(scores)), scores.argmax(1)].sum()
    return factor_for(scores, (right + firmness * softmax(usual * scores).max(1).mean()) / (len(scores) + firmness))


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
    shared = candidates[overall.argmax()] * examples.sum() / (examples.sum() + 10)
    return (shared + (own - shared) * examples / (examples + 30)).astype(np.float32)
