"""Guesses that treat labelled and unlabelled rows alike, so that the first can show the errors of the second."""

from collections import defaultdict
from typing import Any

import numpy as np
from sklearn.base import clone

from sortal.evaluation.splits import stratified_folds
from sortal.evaluation.trials import without_notices
from sortal.progress import track

_FOLDS = 4


def cross_fitted_chances(estimator: Any, texts: list[str], labels: list[Any]) -> tuple[np.ndarray, list[Any]]:
    """Probabilities, (n_texts, n_categories), and those categories. `labels` are those of the first texts.

    Each fit sees every text, but not one fold's labels, and guesses that fold. The unlabelled texts are dealt to the
    folds too, so that a guess is made in the same way whether or not its text has a label.
    """
    folds = stratified_folds([row < len(labels) for row in range(len(texts))], _FOLDS)
    chances: dict[Any, np.ndarray] = defaultdict(lambda: np.zeros(len(texts)))
    for fold in track(range(_FOLDS), "Checking the totals against the labels", _FOLDS):
        shown = [label if own != fold else None for label, own in zip(labels, folds, strict=False)]
        with without_notices():
            fitted = clone(estimator).fit(texts, shown + [None] * (len(texts) - len(labels)))
        rows = np.flatnonzero(folds == fold)
        for name, column in zip(fitted.classes_, fitted.predict_proba([texts[row] for row in rows]).T, strict=True):
            chances[name][rows] = column
    return np.column_stack(list(chances.values())), list(chances)
