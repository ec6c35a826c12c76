"""How many rows each category really has, given that some were sorted wrongly."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from sortal.evaluation.evaluation import Evaluation
from sortal.evaluation.scores import proportion
from sortal.evaluation.trials import choices_of
from sortal.inference import Answers

_DRAWS = 2_000
_OWN_WORTH = 2  # what the classifier's own confidence is worth, in checked rows per category


class Totals(NamedTuple):
    rows: int  # those that are labelled or say something
    labelled: np.ndarray  # per category
    totals: np.ndarray
    ranges: np.ndarray  # (2, n_categories)


def sorted_rows(answers: Answers, labelled: np.ndarray) -> np.ndarray:
    """The rows that came without a label and say something."""
    return np.flatnonzero(~labelled & ((answers.confidence > 0) | (answers.category >= 0)))


def category_totals(categories: list[Any], answers: Answers, evaluation: Evaluation) -> Totals:
    """From `fit_answer` on the evaluation's first rows. If all are labelled, the ranges are for as many new texts."""
    known, outcome = evaluation.trials.labels.known[: len(answers.category)], evaluation.outcome
    chosen, rows = choices_of(answers, len(categories)), sorted_rows(answers, known)
    labelled, totals = (each.sum(0).astype(int) for each in (chosen[known], chosen))
    count = max(1, len(rows) + int(known.sum()))
    if not len(rows):
        shares = np.array([proportion(total / count, count)[1:] for total in totals]).T
        return Totals(count, labelled, totals, np.rint(count * shares).astype(int))
    own = list(map(evaluation.categories.index, categories))
    checks = (outcome.truth[:, own], outcome.chosen[:, own]) if outcome else None
    confidence = (answers.confidence * (answers.category >= 0))[rows]
    return Totals(count, labelled, totals, labelled + sorted_ranges(chosen[rows], confidence, checks))


def sorted_ranges(
    chosen: sp.csr_array, confidence: np.ndarray, checks: tuple[sp.csr_array, sp.csr_array] | None
) -> np.ndarray:
    """int (2, n_categories): 95 % bounds on how many of the sorted rows belong in each category.

    chosen : (n_rows, n_categories), with each row's `confidence`
    checks : the truth and the choices for held-out labelled rows, if there are any

    A category keeps a share of the rows that it was given, and gains a share of the others. Both shares are drawn
    from beta distributions, which start from what the confidences imply and are sharpened by the checked rows.
    """
    n_rows, n_categories = chosen.shape
    given = chosen.sum(0)
    kept = confidence @ chosen
    # Where the doubtful rows belong is not known: half are spread by the categories' sizes, and half evenly.
    gained = (1 - confidence).sum() * (given / max(given.sum(), 1) + 1 / n_categories) / 2
    keeping = np.stack([kept, given - kept]) / given.clip(1) * _OWN_WORTH + 0.5
    others = n_rows - given
    gaining = np.stack([gained, (others - gained).clip(0)]) / max(n_rows, 1) * _OWN_WORTH * n_categories + 0.5
    if checks:
        truth, answered = (each.astype(float) for each in checks)
        hits, had, got = (truth * answered).sum(0), truth.sum(0), answered.sum(0)
        keeping += [hits, got - hits]
        gaining += [had - hits, truth.shape[0] - had - got + hits]
    random, size = np.random.default_rng(0), (_DRAWS, n_categories)
    draws = sum(
        random.binomial(count.astype(int), random.beta(yes, no, size))
        for count, (yes, no) in ((given, keeping), (others, gaining))
    )
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    return np.stack([np.minimum(np.floor(low), given), np.maximum(np.ceil(high), given)]).astype(int)
