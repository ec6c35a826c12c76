"""From a lesson to the model's weights: a first guess, self-training, and one last regression on labels and guesses."""

from typing import NamedTuple

import numpy as np

from sortal.estimator.calibration import factor_for, mixing_weights, sharpness, thresholds
from sortal.estimator.clusters import Clusters
from sortal.estimator.lesson import FOLDS, Lesson, folds_needed
from sortal.estimator.opinions import Opinion, first_guesses
from sortal.estimator.regression import Linear, regress
from sortal.inference.links import softmax
from sortal.kernels import in_threads
from sortal.progress import track

_PENALTY = 0.015
_STEPS, _HURRIED_STEPS, _HURRY = 20, 14, 8_000  # on more rows than that, the last steps cost seconds and gain little
_GUESS_TRUST = 0.3  # of a sure guess, against a label's 1
_MANY_LABELS, _MANY_GUESSES = 40, 1_000  # per category, and in all: from here on the first guess adds little
_FEWEST_TO_CLUSTER = 20


class Learned(NamedTuple):
    linear: Linear
    without: dict[int, Linear]  # by fold: learned without that fold's texts
    sureness: float  # the mean confidence of the guesses


def learn(lesson: Lesson, random: np.random.Generator, n_jobs: int | None, every_fold: bool) -> Learned:
    """Only as many folds are held out as calibration needs, unless `every_fold` is wanted."""
    labelled, unlabelled, n_categories = lesson.labelled, lesson.unlabelled, lesson.targets.shape[1]
    if lesson.multi_label and not lesson.targets[labelled].any(1).all():
        unlabelled = unlabelled[:0]  # a guess always names a category, and here a text may have none
    measuring = range(folds_needed(len(labelled)))
    if len(unlabelled) > max(len(labelled), _FEWEST_TO_CLUSTER):
        measuring = range(FOLDS, FOLDS + folds_needed(len(unlabelled)))
    folds = np.unique(lesson.folds[: lesson.n_texts]).tolist() if every_fold else list(measuring)
    # With little to go on, the last regression only corrects the first guess, which keeps the names at full weight.
    head_start = 2 * max(0, 1 - len(labelled) / n_categories / _MANY_LABELS) / (1 + len(unlabelled) / _MANY_GUESSES)
    stages = iter(track(range(3), "Learning", 3))

    next(stages)
    firsts, beliefs = [], lesson.targets.copy()
    if len(unlabelled) or head_start:
        n_folds = min(FOLDS, len(labelled)) if every_fold and head_start else folds_needed(len(labelled))
        firsts = first_guesses(lesson, n_folds, n_jobs)
    next(stages)
    if len(unlabelled):
        beliefs[unlabelled] = _self_train(lesson, firsts, random, n_jobs)[unlabelled]
    next(stages)
    targets, trust = _targets(lesson, beliefs, unlabelled)
    gains = lesson.views.gains(_view_shares((len(labelled) + len(unlabelled) / 10) / n_categories))

    def fit_without(fold: int | None) -> Linear:
        rows = np.flatnonzero((trust > 0) & (lesson.folds != fold))
        first = firsts[0 if fold is None or fold >= FOLDS else 1 + fold] if head_start else None
        linear = lesson.blank()
        if len(rows):
            linear = regress(
                lesson.views.design.take(rows),
                gains,
                targets[rows],
                trust[rows],
                penalty=_PENALTY,
                steps=_STEPS if lesson.n_texts <= _HURRY else _HURRIED_STEPS,
                bias=1.0 if lesson.multi_label else 0.01,
                start=head_start * first.scores[rows] if first else None,
                separately=lesson.multi_label,
            )
        return linear.plus(first.linear.scaled(head_start)) if first else linear

    linear, *others = in_threads(fit_without, [None, *folds], n_jobs)
    without = dict(zip(folds, others, strict=True))
    next(stages, None)

    rows = np.flatnonzero(np.isin(lesson.folds, measuring))
    scores = np.zeros_like(targets[rows])
    for fold in measuring:
        own = lesson.folds[rows] == fold
        scores[own] = without[fold].scores(lesson.views.design.take(rows[own]))
    if lesson.multi_label:
        shifts = thresholds(scores, targets[rows], trust[rows])
        linear, *others = (each.scaled(1, shifts) for each in (linear, *others))
    else:
        factor = sharpness(scores, beliefs[rows], usual=0.7, firmness=10)
        linear, *others = (each.centred().scaled(factor) for each in (linear, *others))
    sureness = float(beliefs[unlabelled].max(1).mean()) if len(unlabelled) else 1.0
    return Learned(linear, dict(zip(folds, others, strict=True)), sureness)


def _self_train(lesson: Lesson, firsts: list[Opinion], random: np.random.Generator, n_jobs: int | None) -> np.ndarray:
    """float32 (n_texts, n_categories): each text's probabilities, once the clusters have had their say."""
    texts, n_folds = np.arange(lesson.n_texts), folds_needed(len(lesson.labelled))
    if len(texts) < _FEWEST_TO_CLUSTER:
        return softmax(firsts[0].scores[texts])
    clusters, visible = Clusters(lesson.views, texts, random), lesson.visible(n_folds)

    def refine(run: int) -> np.ndarray:
        first = firsts[run].scores[texts]
        return np.stack([first, clusters.refine(first, lesson.shares[texts], visible[run][texts], lesson.other)])

    opinions, *runs = in_threads(refine, range(1 + n_folds), n_jobs)
    unseen, truth = lesson.held_out(runs, len(opinions))
    weights = mixing_weights(unseen, truth, np.array([0.0, 1.0]), firmness=10)
    scores = np.tensordot(weights, opinions, 1)
    usual = factor_for(scores, clusters.likely_accuracy(*opinions))
    return softmax(scores * sharpness(np.tensordot(weights, unseen, 1), truth, usual, firmness=20))


def _targets(lesson: Lesson, beliefs: np.ndarray, unlabelled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's target, and how much it counts: a guess by its confidence, and any text less in a large category."""
    targets, trust = beliefs.copy(), lesson.trust.copy()
    targets[unlabelled] = softmax(2.5 * np.log(beliefs[unlabelled] + 1e-9))
    trust[unlabelled] = _GUESS_TRUST * targets[unlabelled].max(1)
    if not lesson.multi_label and trust.any():
        sizes = trust @ targets / trust.sum() * targets.shape[1]
        trust *= targets @ (sizes + 0.05) ** -0.5
    return targets, trust


def _view_shares(texts_per_category: float) -> dict[str, float]:
    """Vectors generalise from a few examples, and exact words pay off with many."""
    dense = 0.2 + 2 / (1 + texts_per_category / 8)
    return {
        "vector": 0.6 * dense,
        "meaning": dense,
        "encoder": 1 + 3 * dense,
        "cue": 0.2 * dense,
        "stem": 2,
        "concept": 1.5,
        "pair": 2,
    }
