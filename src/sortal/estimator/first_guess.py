"""The guess that spreading starts from: the prior, corrected by the labels.

Held-out labels also say how far to believe each view: meaning on topics, and wording on kinds of question.
"""

from typing import NamedTuple

import numpy as np

from sortal.estimator.fitting import Linear, feature_shares, fit
from sortal.estimator.prior import Prior
from sortal.estimator.settings import Settings
from sortal.estimator.training import TrainingSet
from sortal.inference.links import softmax
from sortal.kernels import in_threads


class FirstGuess(NamedTuple):
    """`prior` and `shares` are as the labels have reweighed them."""

    prior: Prior
    shares: np.ndarray
    models: dict[int | None, Linear]  # by the fold that was left out; None has every label, if any row needs a guess


def first_guess(
    prior: Prior, training: TrainingSet, folds: range, settings: Settings, n_jobs: int | None
) -> FirstGuess:
    targets, shares, tested = training.targets, feature_shares(prior.views, settings), training.tested
    guiding, on_priors = np.flatnonzero(prior.strengths), np.ones(len(shares), np.float32)
    if len(guiding):
        on_priors[guiding] = factors_on(list(prior.by_view(tested).values()), 0, targets[tested], settings)
        prior = prior.scaled(on_priors / max(on_priors[guiding].mean(), 1))
    left_out = [*([] if len(folds) and training.known.all() and not training.choices.any() else [None]), *folds]
    each = n_jobs if len(left_out) == 1 else 1
    fits = in_threads(lambda fold: fit(prior, shares, training, settings, fold, each), left_out, n_jobs)
    models = dict(zip(left_out, fits, strict=True))

    # Where a category's only label is held out, the regression cannot know it, whichever view it believes.
    rows = tested[np.isin(training.folds[tested], folds) & (targets[tested] @ targets.sum(0) > 1)]
    parts = np.zeros((len(shares) + 1, len(rows), targets.shape[1]), np.float32)
    for fold in folds:
        own = training.folds[rows] == fold
        parts[-1, own] = models[fold].offsets[-1]
        for place, scores in models[fold].by_view(rows[own]).items():
            parts[place, own] = scores
    learning, on_features = np.flatnonzero(shares), np.ones(len(shares), np.float32)
    factors = factors_on([*prior.by_view(rows).values(), *parts[learning]], parts[-1], targets[rows], settings)
    on_priors[guiding], on_features[learning] = np.split(factors / factors.mean(), [len(guiding)])
    prior = prior.scaled(on_priors)
    models = {fold: model.reweighed(prior, on_features) for fold, model in models.items()}
    return FirstGuess(prior, shares * (on_features + 0.1), models)


def factors_on(parts: list[np.ndarray], fixed: np.ndarray | int, targets: np.ndarray, settings: Settings) -> np.ndarray:
    """The factors on `parts` (n_texts, k) under which their sum best predicts `targets`, by Newton's method.

    They are shrunk toward being equal, so that a few labels move them only a little.
    """
    seen, factors = targets.any(0), np.ones(len(parts), np.float32)  # labels say nothing of categories that they lack
    if seen.sum() < 2 or not settings.reweighing:
        return factors
    some = slice(None, None, 1 + len(targets) // 2_000)
    stacked = np.stack([each[some][:, seen] for each in (*parts, np.broadcast_to(fixed, targets.shape))])
    stacked, start, targets = stacked[:-1].astype(np.float32), stacked[-1], targets[some][:, seen]
    precision = (np.eye(len(parts)) - 0.9 / len(parts)) / settings.reweighing
    for _ in range(8):
        probabilities = softmax(np.tensordot(factors, stacked, 1) + start)
        weighted = stacked * probabilities
        means = weighted.sum(2)
        gradient = np.einsum("onk,nk->o", stacked, probabilities - targets) + precision @ (factors - 1)
        step = np.linalg.solve(
            np.tensordot(weighted, stacked, ((1, 2), (1, 2))) - means @ means.T + precision, gradient
        )
        factors -= (step / max(1, 2 * np.abs(step).max())).astype(np.float32)
    return factors.clip(0.01)
