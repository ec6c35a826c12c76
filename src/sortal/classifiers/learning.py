"""The regression that becomes the model: on the labels and the guesses, calibrated on texts held out from it."""

import numpy as np

from sortal.classifiers.calibration import sharpness, thresholds
from sortal.classifiers.guessing import guess
from sortal.classifiers.lesson import FOLDS, Lesson, folds_needed
from sortal.classifiers.regression import Linear, regress, softmax
from sortal.kernels import in_threads
from sortal.tune import T


def learn(
    lesson: Lesson, random: np.random.Generator, n_jobs: int | None, every_fold: bool
) -> tuple[Linear, list[Linear]]:
    """The model's weights, and for some folds, or `every_fold`, weights learned without that fold."""
    targets, trust, folds, views = lesson.targets.copy(), lesson.trust.copy(), lesson.folds(), lesson.views
    guessed = np.flatnonzero(~lesson.known[: lesson.n_texts])
    beliefs = targets.copy()
    if len(guessed):
        beliefs[guessed] = guess(lesson, random, n_jobs)[guessed]
        T.teacher = beliefs
        targets[guessed] = softmax(T.harden * np.log(beliefs[guessed] + 1e-9))
        sizes = targets[guessed].mean(0) * targets.shape[1]
        trust[guessed] = T.gt * targets[guessed].max(1) ** T.gpow * (targets[guessed] @ (sizes + 0.05) ** -T.bal)
    gains = views.gains(dict(vector=T.hv, meaning=T.hm, encoder=T.he, stem=T.hs, concept=T.hc, cue=T.hq, pair=T.hp))

    def fit_without(fold: int | None) -> Linear:
        rows = np.flatnonzero((trust > 0) & (folds != fold))
        if not len(rows):
            return Linear(np.zeros((len(gains), targets.shape[1]), np.float32), np.zeros(targets.shape[1], np.float32))
        return regress(
            views.design.take(rows),
            gains,
            targets[rows],
            trust[rows],
            penalty=T.lam,
            steps=T.steps,
            bias=1.0 if lesson.multi_label else T.bias,
            separately=lesson.multi_label,
        )

    count = FOLDS if every_fold else folds_needed(lesson.n_texts)
    model, *without = in_threads(fit_without, [None, *range(count)], n_jobs)
    measured = [np.flatnonzero(folds == fold) for fold in range(folds_needed(lesson.n_texts))]
    scores = np.vstack(
        [
            targets[:0],
            *(linear.scores(views.design.take(rows)) for linear, rows in zip(without, measured, strict=False)),
        ]
    )
    rows = np.concatenate([guessed[:0], *measured])
    if lesson.multi_label:
        factor, shift = 1.0, thresholds(scores, targets[rows], trust[rows])
    else:
        factor, shift = sharpness(scores, beliefs[rows], T.usual, 10), 0
    model, *without = (Linear(factor * each.weights, factor * (each.offsets - shift)) for each in (model, *without))
    return model, without
