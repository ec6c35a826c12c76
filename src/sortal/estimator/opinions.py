"""The first guess, before any self-training: a mix of three linear opinions.

One regression leans on meaning, one on wording, and the third opinion is the names' cues. Labels, held out in turn,
decide how far to trust each: on topics meaning wins, and on kinds of question the wording does.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from sortal.estimator.calibration import mixing_weights
from sortal.estimator.lesson import Lesson
from sortal.estimator.offsets import corrections
from sortal.estimator.regression import Linear, regress
from sortal.kernels import in_threads
from sortal.matrices import squares

_BY_MEANING = {"vector": 1, "meaning": 2, "encoder": 8, "stem": 1.5, "concept": 1, "cue": 0, "pair": 1}
_BY_WORDING = {"vector": 1, "meaning": 0, "encoder": 1, "stem": 2, "concept": 0.5, "cue": 0, "pair": 4}
_RECENTRING = 0.25
_FAINTEST_CUES = 0.03  # as a share of the length of a text's meaning


class Opinion(NamedTuple):
    linear: Linear
    scores: np.ndarray  # of every row; over the texts, each sums to 0, and their spread is 1


def first_guesses(lesson: Lesson, n_folds: int, n_jobs: int | None) -> list[Opinion]:
    """The first guess from all the labels, and then without those of each of `n_folds` folds."""
    cues = _by_cues(lesson)
    runs = in_threads(lambda seen: [*_by_regression(lesson, seen), cues], lesson.visible(n_folds), n_jobs)
    unseen, truth = lesson.held_out([np.stack([opinion.scores for opinion in run]) for run in runs[1:]], len(runs[0]))
    usual = np.array([1, 0.1, 1.2 / (1 + len(lesson.labelled) / lesson.targets.shape[1]) ** 0.5])
    weights = mixing_weights(unseen, truth, usual, firmness=6)
    return [_corrected(_mixed(run, weights, lesson), cues, lesson) for run in runs]


def _standardised(linear: Linear, lesson: Lesson, recentring: float | np.ndarray = 0.0, least: float = 0.02) -> Opinion:
    """With `recentring`, that share of each category's mean score is taken off: some examples are near to every text.

    A spread under `least` is noise, and is not blown up.
    """
    linear = linear.centred()
    scores = linear.scores(lesson.views.design)
    shift = (recentring * scores[: lesson.n_texts].mean(0)).astype(np.float32)
    shift -= shift.mean()
    factor = 1 / max((scores[: lesson.n_texts] - shift).std(), least)
    return Opinion(linear.scaled(factor, shift), (scores - shift) * factor)


def _mixed(opinions: list[Opinion], weights: np.ndarray, lesson: Lesson) -> Opinion:
    scores = np.tensordot(weights, [opinion.scores for opinion in opinions], 1)
    factor = 1 / max(scores[: lesson.n_texts].std(), 0.1)
    parts = (opinion.linear.scaled(weight * factor) for opinion, weight in zip(opinions, weights, strict=True))
    return Opinion(reduce(Linear.plus, parts), scores * factor)


def _by_cues(lesson: Lesson) -> Opinion:
    views, blank = lesson.views, lesson.blank()
    np.fill_diagonal(views.split(blank.weights)["cue"], 1)
    least = _FAINTEST_CUES * float(squares(views.meanings).mean()) ** 0.5 + 1e-6
    opinion, named = _standardised(blank, lesson, _RECENTRING, least), lesson.known[lesson.n_texts :]
    if not (views.encoded.shape[1] and named.any()):
        return opinion
    names, blank = views.encoded[lesson.n_texts :], lesson.blank()
    views.split(blank.weights)["encoder"][:] = (names - names[named].mean(0)).T * named
    return _mixed([opinion, _standardised(blank, lesson, _RECENTRING)], np.array([1, 1.5], np.float32), lesson)


def _by_regression(lesson: Lesson, seen: np.ndarray) -> list[Opinion]:
    rows, views = np.flatnonzero(seen), lesson.views
    if not len(rows):
        return [_standardised(lesson.blank(), lesson)] * 2
    design, targets = views.design.take(rows), lesson.shares[rows]
    sizes = targets.sum(0)
    evenly = targets @ (1 / sizes.clip(1)) + 1e-9
    has_labels = lesson.targets[rows[rows < lesson.n_texts]].any(0)
    fits = (
        regress(design, views.gains(shares), targets, lesson.trust[rows], penalty=0.03, steps=10, centre=evenly)
        for shares in (_BY_MEANING, _BY_WORDING)
    )
    return [_standardised(linear.scaled(sizes > 0), lesson, _RECENTRING * has_labels) for linear in fits]


def _corrected(opinion: Opinion, cues: Opinion, lesson: Lesson) -> Opinion:
    lifts = corrections(opinion.scores[: lesson.n_texts], cues.scores[: lesson.n_texts], lesson)
    return Opinion(opinion.linear.scaled(1, -lifts), opinion.scores + lifts)
