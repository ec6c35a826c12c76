"""The four stages in order: a prior, spreading, the fit, and calibration."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sortal.estimator.calibration import factor_for, likely_accuracy, of_the_best, of_the_set, tested_factor, thresholds
from sortal.estimator.first_guess import FirstGuess, factors_on, first_guess
from sortal.estimator.fitting import Linear, fit
from sortal.estimator.prior import Prior, prior_of
from sortal.estimator.settings import Settings
from sortal.estimator.spreading import FEWEST_TEXTS, Neighbourhood, spread
from sortal.estimator.training import TrainingSet
from sortal.inference.links import softmax
from sortal.kernels import in_threads
from sortal.progress import track
from sortal.views.base import View

_UNTESTED = 0.8  # the factor on scores where there are too few texts to judge by
_SHARPENING = 1.25  # of the guesses that the last fit learns from


class Learned(NamedTuple):
    linear: Linear
    held_out: np.ndarray  # (n_texts, n_categories): for a text in a fold, its scores without its own label
    is_held_out: np.ndarray
    accuracy: float  # the mean confidence to be expected


class Guesses(NamedTuple):
    first: FirstGuess
    scores: np.ndarray  # every row's logits after spreading; for a row in a fold, without that fold's labels
    factor: float  # that which calibrates them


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
    guesses = _guesses(first, single, folds, around, settings, n_jobs)
    next(stages)
    training = training.with_choices_made(guesses.scores[:, :k])
    learned = (_learn_several if training.multi_label else _learn_one)(guesses, training, folds, settings, n_jobs)
    next(stages, None)
    return learned


def _guesses(
    first: FirstGuess,
    training: TrainingSet,
    folds: range,
    around: Callable[[], Neighbourhood],
    settings: Settings,
    n_jobs: int | None,
) -> Guesses:
    """Each fold is spread anew, or a held-out label would come back to its text by way of the neighbours."""
    rows, known = training.rows, training.known
    neighbourhood = around() if len(rows) >= FEWEST_TEXTS and not known.all() else None
    before, after = np.zeros((2, *training.targets.shape), np.float32)

    def guess(fold: int | None) -> tuple[np.ndarray, np.ndarray]:
        scores, shown = first.models[fold].scores(rows), known & (training.folds != fold)
        scores -= scores.mean(1, keepdims=True)
        return scores, spread(scores, training, shown, neighbourhood, settings) if neighbourhood else scores

    for fold, both in zip(first.models, in_threads(guess, first.models, n_jobs), strict=True):
        own = slice(None) if fold is None else training.folds == fold
        before[own], after[own] = (scores[own] for scores in both)
    held_out = training.tested[np.isin(training.folds[training.tested], folds)]
    scores, usual = after, _UNTESTED
    if neighbourhood:
        if len(held_out) >= settings.labels_to_judge:
            parts = [before[held_out], (after - before)[held_out]]
            on_first, on_change = factors_on(parts, 0, training.targets[held_out], settings)
            scores = before + min(on_change / on_first, 1) * (after - before)
        usual = factor_for(scores, likely_accuracy(before, after, neighbourhood.graph))
    held_out = np.setdiff1d(held_out, training.picked)
    right = training.targets[held_out, scores[held_out].argmax(1)]
    return Guesses(first, scores, tested_factor(scores[held_out], right, usual, settings.estimate_worth))


def _learn_one(guesses: Guesses, training: TrainingSet, folds: range, settings: Settings, _: int | None) -> Learned:
    believed, known = guesses.factor * guesses.scores, training.known
    sharp = softmax(_SHARPENING * guesses.scores)
    # Without spreading, a guess only repeats the first one.
    taught = _with_guesses(training, sharp, settings) if len(known) >= FEWEST_TEXTS else training
    linear = fit(guesses.first.prior, guesses.first.shares, taught, settings)
    in_folds, factor = np.isin(training.folds, folds), guesses.factor
    accuracy = float(of_the_best(believed[in_folds if known.all() and in_folds.any() else ~known | known.all()]).mean())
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
    targets = np.where(training.known[:, None], training.targets, softmax(_SHARPENING * scores)[:, :k])
    targets[wholes[~labelled]] = passages.highest(targets[:n_passages])[~labelled]
    # Such guesses miss a clause's second category, which labels teach.
    fading = replace(settings, guess_weight=settings.guess_weight / (1 + len(training.tested) / 10))
    taught = _with_guesses(training, targets, fading)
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
    shifts = thresholds(scores, truth, np.where(labelled, in_folds, settings.estimate_worth / len(wholes) * 2))
    scores -= shifts
    columns = np.arange(k) != training.other
    usual = settings.set_factor
    fair = in_folds & ~np.isin(wholes, training.picked)
    right = ((scores > 0) == truth)[fair][:, columns].all(1)
    factor = tested_factor(scores[fair][:, columns], right, usual, settings.estimate_worth, of_the_set)
    accuracy = float(of_the_set(factor * scores[:, columns]).mean())
    return Learned(linear.scaled(factor, shifts), factor * scores, in_folds, accuracy)


def _with_guesses(training: TrainingSet, guesses: np.ndarray, settings: Settings) -> TrainingSet:
    """A guess counts by how sure it is."""
    known = training.known
    sureness = np.maximum(guesses, 1 - guesses).min(1) if training.multi_label else guesses.max(1)
    weights = np.where(known, training.weights, settings.guess_weight * sureness).astype(np.float32)
    return replace(training, targets=np.where(known[:, None], training.targets, guesses), weights=weights)
