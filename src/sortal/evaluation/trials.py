"""Fitting a classifier and the baseline on some rows, and asking them about others."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.base import clone

from sortal.codebook import Codebook, with_ancestors
from sortal.evaluation.baseline import baseline_choices
from sortal.evaluation.splits import Split
from sortal.evaluation.truth import LabelledTexts
from sortal.inference import Model, Prediction
from sortal.matrices import one_hot
from sortal.progress import log

WORST = 12


class Mistake(NamedTuple):
    row: int
    prediction: Prediction


class Trial(NamedTuple):
    """One model's answers for some rows. The matrices number the categories as the whole data does."""

    rows: np.ndarray
    chosen: sp.csr_array
    confidence: np.ndarray
    reviews: list[str]
    mistakes: list[Mistake]  # the most confident few
    baseline: sp.csr_array | None = None


def ask(model: Model, data: LabelledTexts, rows: np.ndarray) -> Trial:
    answers = model.answer(data.texts.take(rows))
    chosen = data.cut_to_labels(data.choices(answers, model.categories), rows)
    wrong = np.flatnonzero(abs(chosen - data.members[rows]).sum(1))
    worst = rows[wrong[np.argsort(-answers.confidence[wrong], kind="stable")[:WORST]]]
    mistakes = list(map(Mistake, worst.tolist(), model.explain(data.texts.take(worst))))
    return Trial(rows, chosen, answers.confidence, answers.review.tolist(), mistakes)


def fit_and_ask(estimator: Any, data: LabelledTexts, split: Split, labelled: np.ndarray | None = None) -> Trial:
    """Only the `labelled` rows keep their labels, but all the fitted rows' categories are named."""
    estimator = clone(estimator)
    if labelled is None:
        labelled = split.fitted[data.is_usable[split.fitted]]
    else:
        known = set(with_ancestors(data.book.paths))
        found = [data.categories[at] for at in np.unique(data.members[split.fitted].indices)]
        estimator.set_params(categories=Codebook([*data.book, *(name for name in found if name not in known)]))
    shown = set(labelled.tolist())
    labels = [data.labels[row] if row in shown else None for row in split.fitted.tolist()]
    with without_notices():
        model = estimator.fit(data.texts.take(split.fitted), labels).model_

    # The baseline gets what the classifier got: the same labels, and each name as one more example.
    places = data.places_of(model.categories)
    examples = data.counts[np.append(labelled, len(data.texts) + places)]
    targets = sp.vstack([data.members[labelled], one_hot(places, len(data.categories))], "csr")
    baseline = baseline_choices(
        data.counts[split.fitted], examples, targets, data.counts[split.tested], data.multi_label
    )
    return ask(model, data, split.tested)._replace(baseline=data.cut_to_labels(baseline, split.tested))


@contextmanager
def without_notices() -> Iterator[None]:
    """Each trial's fit would repeat them, about data that is not quite the user's. Warnings still pass."""
    level = log.level
    log.setLevel(max(log.getEffectiveLevel(), logging.WARNING))
    try:
        yield
    finally:
        log.setLevel(level)
