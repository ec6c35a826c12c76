"""Stage 3, the fit: a regression that corrects the prior, on the labels alone or on labels and guesses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sortal.estimator.prior import Prior
from sortal.estimator.regression import cheapest, minimise
from sortal.estimator.settings import Settings
from sortal.estimator.training import TrainingSet
from sortal.inference.links import softmax
from sortal.kernels import in_threads
from sortal.views.base import View


class Linear(NamedTuple):
    """Scores are the prior's, plus each view's features times its weights, plus `offsets`."""

    prior: Prior
    weights: dict[int, np.ndarray]  # by the view's place
    offsets: np.ndarray  # (n_views + 1, n_categories): each view's own, which centre it, and then the bias

    def by_view(self, rows: np.ndarray) -> dict[int, np.ndarray]:
        """What each view's features add to the scores of `rows`, which are in order."""
        parts = {}
        for place, weights in self.weights.items():
            features = self.prior.views[place].features
            assert features is not None
            own, columns = features.take(rows)
            parts[place] = own.times(weights[columns]) + self.offsets[place]
        return parts

    def scores(self, n_rows: int) -> np.ndarray:
        return sum(self.by_view(np.arange(n_rows)).values(), self.prior.scores(n_rows) + self.offsets[-1])

    def scaled(self, factor: float, shifts: np.ndarray | float = 0.0) -> "Linear":
        """The model that gives `factor * (scores - shifts)`."""
        offsets = self.offsets.copy()
        offsets[-1] -= shifts
        weights = {place: np.float32(factor) * each for place, each in self.weights.items()}
        return Linear(self.prior.scaled(factor), weights, np.float32(factor) * offsets)


class FirstGuess(NamedTuple):
    scores: np.ndarray  # for a row in one of the folds, without its own label
    prior: Prior  # and `shares`: as the labels have reweighed them
    shares: np.ndarray


def feature_shares(views: Sequence[View], settings: Settings) -> np.ndarray:
    return np.array([settings.feature_shares.get(view.name, 0) * bool(view.features) for view in views], float)


def fit(
    prior: Prior, shares: np.ndarray, training: TrainingSet, settings: Settings, without: int | None = None
) -> Linear:
    """Learn from the rows that have weight, but for the fold `without`. Each view counts by its share."""
    (n_rows, k), views = training.targets.shape, prior.views
    rows = np.flatnonzero(training.known & (training.folds != without))
    offsets = np.zeros((len(views) + 1, k), np.float32)
    if not len(rows):
        return Linear(prior, {}, offsets)
    targets, weights, start = training.targets[rows], training.weights[rows], prior.scores(n_rows)[rows]
    if training.multi_label:
        offsets[-1] = np.log((weights @ targets.mean(1) + 0.01) / weights.sum()) - start.std()
    else:
        weights = weights * (targets @ (weights @ targets * (k / weights.sum()) + 0.05) ** -settings.balance)
        start = np.where(_spoken_for(targets), start, start - 30)
    centre, bias = weights / weights.sum(), settings.bias * (k if training.multi_label else 1)
    taken = {
        place: (*view.features.take(rows), np.float32(shares[place] / shares.sum() / max(view.variance, 1e-3)))
        for place, view in enumerate(views)
        if view.features and view.features.width and shares[place]
    }

    def weights_of(duals: np.ndarray) -> dict[int, np.ndarray]:
        duals = duals - np.outer(centre, duals.sum(0))
        return {place: features.transposed_times(gain * duals) for place, (features, _, gain) in taken.items()}

    def gram_times(duals: np.ndarray) -> np.ndarray:
        scores = sum((taken[place][0].times(own) for place, own in weights_of(duals).items()), np.zeros_like(duals))
        return scores - centre @ scores + bias * duals.sum(0)

    def with_siblings(duals: np.ndarray) -> np.ndarray:
        tree = training.tree
        families = (tree.totals(duals, level)[:, nodes] for level, nodes in enumerate(tree.nodes[:-1]))
        return duals if tree.is_flat else duals + settings.parent_weight * sum(families)

    product = cheapest(gram_times, len(rows), k, settings.steps)
    duals = with_siblings(
        minimise(
            lambda duals: product(with_siblings(duals)),
            start + offsets[-1],
            targets,
            weights,
            settings.penalty,
            settings.steps,
            training.multi_label,
        )
    )
    whole = {}
    for place, own in weights_of(duals).items():
        (features, columns, _), everything = taken[place], views[place].features
        assert everything is not None
        whole[place], offsets[place] = np.zeros((everything.width, k), np.float32), -centre @ features.times(own)
        whole[place][columns] = own
    offsets[-1] += bias * duals.sum(0)
    return Linear(prior, whole, offsets)


def first_guess(
    prior: Prior, training: TrainingSet, folds: range, settings: Settings, n_jobs: int | None
) -> FirstGuess:
    """The prior, corrected by the labels.

    Held-out labels also say how far to believe each view: meaning on topics, and wording on kinds of question.
    """
    (n_rows, k), shares, tested = training.targets.shape, feature_shares(prior.views, settings), training.tested
    if priors := prior.by_view(n_rows):
        factors = np.ones(len(shares))
        factors[list(priors)] = _factors(
            [each[tested] for each in priors.values()], 0, training.targets[tested], settings
        )
        prior = prior.scaled(factors / max(factors[list(priors)].mean(), 1))
    in_folds = np.isin(training.folds, folds) & training.known
    jobs = [(fold, np.flatnonzero(in_folds & (training.folds == fold))) for fold in folds]
    others = [] if training.known.all() else [(None, np.flatnonzero(~in_folds))]
    parts, bias = np.zeros((len(shares), n_rows, k), np.float32), np.zeros((n_rows, k), np.float32)

    def answer(job: tuple[int | None, np.ndarray]) -> None:
        linear = fit(prior, shares, training, settings, without=job[0])
        bias[job[1]] = linear.offsets[-1]
        for place, scores in linear.by_view(job[1]).items():
            parts[place, job[1]] = scores

    if training.known.any():
        in_threads(answer, others + jobs, n_jobs)
    priors, used = prior.by_view(n_rows), np.flatnonzero(shares)
    opinions = [*priors.values(), *(parts[place] for place in used)]
    # Where a category's only label is held out, the regression cannot know it, whichever view it believes.
    rows = np.flatnonzero(in_folds & (training.targets @ training.targets.sum(0) > 1))
    factors = _factors([each[rows] for each in opinions], bias[rows], training.targets[rows], settings)
    factors /= max(factors.mean(), 1e-3)
    on_priors = np.ones(len(shares))
    on_priors[list(priors)] = factors[: len(priors)]
    shares[used] *= factors[len(priors) :] + 0.1
    scores = sum((factor * each for factor, each in zip(factors, opinions, strict=True)), bias)
    return FirstGuess(scores, prior.scaled(on_priors), shares)


def _factors(parts: list[np.ndarray], fixed: np.ndarray | int, targets: np.ndarray, settings: Settings) -> np.ndarray:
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


def _spoken_for(targets: np.ndarray) -> np.ndarray:
    """The categories that these labels can speak against.

    Labels taken as they come have a tail of rare categories, and those that they lack are rarer still. With no tail,
    someone has labelled a few categories on purpose, and that says nothing against the rest.
    """
    counts = targets.sum(0)
    on_purpose = not (counts.round() == 1).any() and (counts >= 1).mean() <= 0.5
    return counts > 0 if on_purpose else np.ones(len(counts), bool)
