"""What is believed of each row after spreading, and how that joins the labels."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sortal.estimator.calibration import factor_for, likely_accuracy, tested_factor
from sortal.estimator.first_guess import FirstGuess, factors_on
from sortal.estimator.settings import Settings
from sortal.estimator.spreading import FEWEST_TEXTS, Neighbourhood, spread
from sortal.estimator.training import TrainingSet
from sortal.kernels import in_threads

_UNTESTED = 0.8  # the factor on scores where there are too few texts to judge by
SHARPENING = 1.25  # of the guesses that the last fit learns from


class Guesses(NamedTuple):
    first: FirstGuess
    scores: np.ndarray  # every row's logits after spreading; for a row in a fold, without that fold's labels
    factor: float  # that which calibrates them


def guesses_of(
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
    # A prior that lacks a view errs more, and sizes that are judged from it would feed its errors back.
    present = sum(settings.prior_shares.get(view.name, 0) for view in first.prior.views)
    settings = replace(
        settings, size_weight=settings.size_weight * (present / sum(settings.prior_shares.values())) ** 0.5
    )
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
        # Without labels, a first guess that examples have sharpened would look surer than it is.
        start = before if len(held_out) else first.prior.scores(rows)
        usual = factor_for(scores, likely_accuracy(start, after, neighbourhood.graph))
    # Without its only label, a category that has no name to go by cannot be guessed at all.
    guessable = training.targets[held_out] @ (training.named | (training.targets.sum(0) > 1)) > 0
    held_out = np.setdiff1d(held_out[guessable], training.picked)
    right = training.targets[held_out, scores[held_out].argmax(1)]
    return Guesses(first, scores, tested_factor(scores[held_out], right, usual, settings.estimate_worth))


def with_guesses(training: TrainingSet, guesses: np.ndarray, settings: Settings) -> TrainingSet:
    """A guess counts by how sure it is."""
    known = training.known
    sureness = np.maximum(guesses, 1 - guesses).min(1) if training.multi_label else guesses.max(1)
    weights = np.where(known, training.weights, settings.guess_weight * sureness).astype(np.float32)
    return replace(training, targets=np.where(known[:, None], training.targets, guesses), weights=weights)
