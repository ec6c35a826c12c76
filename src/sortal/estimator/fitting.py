"""Stage 3, the fit: a regression that corrects the prior, on the labels alone or on labels and guesses."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sortal.estimator.prior import Prior
from sortal.estimator.regression import cheapest, minimise
from sortal.estimator.settings import Settings
from sortal.estimator.spreading import FEWEST_TEXTS
from sortal.estimator.training import TrainingSet
from sortal.inference.links import softmax
from sortal.kernels import in_threads
from sortal.views.base import View

_ANCHORS, _ANCHORING = 500, 4  # how many rows, and their weight as a multiple of all the labels'
_HEAVIEST_ANCHOR = 0.3
_WORTH_THREADS = 20_000  # texts times categories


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

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return sum(self.by_view(rows).values(), self.prior.scores(rows) + self.offsets[-1])

    def reweighed(self, prior: Prior, factors: np.ndarray) -> "Linear":
        """With another prior, and each view's part times its factor."""
        weights = {place: factors[place] * each for place, each in self.weights.items()}
        return Linear(prior, weights, self.offsets * np.append(factors, np.float32(1))[:, None])

    def scaled(self, factor: float, shifts: np.ndarray | float = 0.0) -> "Linear":
        """The model that gives `factor * (scores - shifts)`."""
        offsets = self.offsets.copy()
        offsets[-1] -= shifts
        weights = {place: np.float32(factor) * each for place, each in self.weights.items()}
        return Linear(self.prior.scaled(factor), weights, np.float32(factor) * offsets)


def feature_shares(views: Sequence[View], settings: Settings) -> np.ndarray:
    return np.array([settings.feature_shares.get(view.name, 0) * bool(view.features) for view in views], float)


def fit(
    prior: Prior,
    shares: np.ndarray,
    training: TrainingSet,
    settings: Settings,
    without: int | None = None,
    n_jobs: int | None = 1,
) -> Linear:
    """Learn from the rows that have weight, but for the fold `without`. Each view counts by its share."""
    k, views = training.targets.shape[1], prior.views
    rows = np.flatnonzero(training.known & (training.folds != without))
    offsets = np.zeros((len(views) + 1, k), np.float32)
    if not len(rows):
        return Linear(prior, {}, offsets)
    partial = not training.multi_label and _are_partial(training.targets[rows], len(training.tested))
    if anchored := partial and (~training.known).sum() >= FEWEST_TEXTS:
        training, rows = _anchored(training, rows, prior)
    targets, weights, start = training.targets[rows], training.weights[rows], prior.scores(rows)
    if training.multi_label:
        rate = np.clip(np.average(targets.mean(1), weights=weights), 1e-3, 0.5)
        offsets[-1] = np.log(rate / (1 - rate)) - start.std()
    elif partial and not anchored:
        start = np.where(targets.any(0), start, start - 30)  # the labels only tell their own categories apart
    centre, bias = weights / weights.sum(), settings.bias * (k if training.multi_label else 1)
    taken = {
        place: (*view.features.take(rows), np.float32(shares[place] / shares.sum() / max(view.variance, 1e-3)))
        for place, view in enumerate(views)
        if view.features and view.features.width and shares[place]
    }

    def by_view(duals: np.ndarray, keep: Callable[[np.ndarray, np.ndarray], Any]) -> list[Any]:
        """What is kept of each view's weights, and of the scores that they give."""
        duals = duals - np.outer(centre, duals.sum(0))

        def work(place: int) -> Any:
            features, _, gain = taken[place]
            own = features.transposed_times(gain * duals)
            return keep(own, features.times(own))

        return in_threads(work, taken, n_jobs if duals.size > _WORTH_THREADS else 1)

    def gram_times(duals: np.ndarray) -> np.ndarray:
        scores = sum(by_view(duals, lambda _, scores: scores), np.zeros_like(duals))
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
            settings.penalty / (1 + len(training.tested) / k / settings.many_labels),
            settings.steps,
            training.multi_label,
            coupled=not training.tree.is_flat,
        )
    )
    whole = {}
    for place, (own, mean) in zip(taken, by_view(duals, lambda own, scores: (own, centre @ scores)), strict=True):
        columns, everything = taken[place][1], views[place].features
        assert everything is not None
        whole[place], offsets[place] = np.zeros((everything.width, k), np.float32), -mean
        whole[place][columns] = own
    offsets[-1] += bias * duals.sum(0)
    return Linear(prior, whole, offsets)


def _are_partial(targets: np.ndarray, n_labels: int) -> bool:
    """Whether someone has labelled a few categories on purpose, which says nothing against the rest. Nor do examples.

    Labels taken as they come have a tail of rare categories, and those that they lack are rarer still.
    """
    counts = targets.sum(0)
    has_tail = (counts.round() == 1).any() and np.count_nonzero(counts) > 1
    return not counts.all() and bool(not n_labels or (not has_tail and (counts >= 1).mean() <= 0.5))


def _anchored(training: TrainingSet, rows: np.ndarray, prior: Prior) -> tuple[TrainingSet, np.ndarray]:
    """With some unlabelled rows too, which hold the other categories where the prior has them."""
    anchors = np.flatnonzero(~training.known)[:_ANCHORS]
    targets, weights = training.targets.copy(), training.weights.copy()
    targets[anchors] = softmax(prior.scores(anchors))
    weights[anchors] = min(_ANCHORING * weights[rows].sum() / len(anchors), _HEAVIEST_ANCHOR)
    return replace(training, targets=targets, weights=weights), np.union1d(rows, anchors)
