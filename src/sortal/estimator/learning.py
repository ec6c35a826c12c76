"""The four stages in order: a prior, spreading, the fit, and calibration."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sortal.estimator.calibration import factor_for, of_the_best, of_the_set, tested_factor, thresholds
from sortal.estimator.first_guess import first_guess
from sortal.estimator.fitting import Linear, fit
from sortal.estimator.guesses import SHARPENING, Guesses, guesses_of, with_guesses
from sortal.estimator.prior import Prior, prior_of
from sortal.estimator.settings import Settings
from sortal.estimator.spreading import FEWEST_TEXTS, Neighbourhood
from sortal.estimator.training import TrainingSet
from sortal.inference.links import softmax
from sortal.kernels import in_threads
from sortal.progress import track
from sortal.views.base import View


class Learned(NamedTuple):
    linear: Linear
    held_out: np.ndarray  # (n_texts, n_categories): for a text in a fold, its scores without its own label
    is_held_out: np.ndarray
    accuracy: float  # the mean confidence to be expected


def learn(
    views: Sequence[View],
    training: TrainingSet,
    around: Callable[[], Neighbourhood],
    settings: Settings,
    n_jobs: int | None = None,
    every_fold: bool = False,
) -> Learned:
    """Only as many folds are held out as calibration needs, unless `every_fold` is wanted."""
    stages, folds = iter(track(range(3), "Learning", 3)), training.folds_needed(every_fold)
    single = training.with_one_category_each() if training.multi_label else training
    k = training.targets.shape[1]

    next(stages)
    prior = prior_of(views, single, settings)
    single = single.with_choices_made(prior.scores(single.rows))
    first = first_guess(prior, single, folds, settings, n_jobs)
    next(stages)
    guesses = guesses_of(first, single, folds, around, settings, n_jobs)
    next(stages)
    training = training.with_choices_made(guesses.scores[:, :k])
    learned = (_learn_several if training.multi_label else _learn_one)(guesses, training, folds, settings, n_jobs)
    next(stages, None)
    return learned


def _learn_one(
    guesses: Guesses, training: TrainingSet, folds: range, settings: Settings, n_jobs: int | None
) -> Learned:
    believed, known = guesses.factor * guesses.scores, training.known
    sharp = softmax(SHARPENING * guesses.scores)
    # Without spreading, a guess only repeats the first one.
    taught = with_guesses(training, sharp, settings) if len(known) >= FEWEST_TEXTS else training
    linear = fit(guesses.first.prior, guesses.first.shares, taught, settings, n_jobs=n_jobs)
    in_folds, factor = np.isin(training.folds, folds), guesses.factor
    judged = next(rows for rows in (~known, in_folds, known) if rows.any())
    accuracy = float(of_the_best(believed[judged]).mean())
    if (~known).sum() >= FEWEST_TEXTS:
        factor = factor_for(linear.scores(np.flatnonzero(~known)), accuracy)
    n_texts = len(training.passages.strings)
    return Learned(linear.scaled(factor), believed[:n_texts], in_folds[:n_texts], accuracy)


def _learn_several(
    guesses: Guesses, training: TrainingSet, folds: range, settings: Settings, n_jobs: int | None
) -> Learned:
    """Each clause is guessed to have one category, or none, and a text to have those of its clauses."""
    k, passages = training.targets.shape[1], training.passages
    wholes, owners, n_passages = passages.offsets[:-1], passages.owners, len(passages.strings)
    labelled = training.known[wholes]
    scores = guesses.scores.copy()
    scores[:n_passages, :k] -= 30 * (labelled[owners, None] & (training.targets[wholes] == 0)[owners])
    targets = np.where(training.known[:, None], training.targets, softmax(SHARPENING * scores)[:, :k])
    targets[wholes[~labelled]] = passages.highest(targets[:n_passages])[~labelled]
    # Such guesses miss a clause's second category, which labels teach.
    fading = replace(settings, guess_weight=settings.guess_weight / (1 + len(training.tested) / 10))
    taught = with_guesses(training, targets, fading)
    prior = Prior(guesses.first.prior.views, guesses.first.prior.strengths, guesses.first.prior.offsets[:, :k])
    linear, *others = in_threads(
        lambda fold: fit(prior, guesses.first.shares, taught, settings, fold), [None, *folds], n_jobs
    )

    def pooled(model: Linear) -> np.ndarray:
        scores = model.scores(np.arange(n_passages)) - np.float32(settings.clause_penalty or 0)
        scores[wholes] += settings.clause_penalty or 0
        return passages.highest(scores)

    scores, in_folds = pooled(linear), np.isin(training.folds[wholes], folds)
    for fold, model in zip(folds, others, strict=True):
        own = training.folds[wholes] == fold
        scores[own] = pooled(model)[own]
    truth = targets[wholes] > 0.5
    shifts = thresholds(scores, truth, np.where(labelled, in_folds, settings.estimate_worth / len(wholes)))
    scores -= shifts
    columns = np.arange(k) != training.other
    fair = in_folds & ~np.isin(wholes, training.picked)
    right = ((scores > 0) == truth)[fair][:, columns].all(1)
    factor = tested_factor(scores[fair][:, columns], right, settings.set_factor, settings.set_worth, of_the_set)
    accuracy = float(of_the_set(factor * scores[:, columns]).mean())
    return Learned(linear.scaled(factor, shifts), factor * scores, in_folds, accuracy)
