"""Fitting a classifier and the baseline on some rows, and asking them about others."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.base import clone

from sortal.codebook import Category, Codebook, as_codebook
from sortal.estimator.labels import Labels, name_as_words
from sortal.evaluation.baseline import baseline_choices, word_counts
from sortal.evaluation.splits import Dealer, Split
from sortal.inference import Answers, Prediction
from sortal.matrices import one_hot
from sortal.progress import log
from sortal.text.copies import copy_groups
from sortal.text.strings import Strings
from sortal.text.tokens import tokenise

WORST = 12
_LONGEST_TEXT = 20_000


class Mistake(NamedTuple):
    row: int
    prediction: Prediction


class Trial(NamedTuple):
    """`answers` and `chosen` number the categories as the whole data does, not as this fit did."""

    answers: Answers
    chosen: sp.csr_array
    baseline: sp.csr_array
    mistakes: list[Mistake]  # the most confident few


def choices_of(answers: Answers, n_categories: int) -> sp.csr_array:
    """float32 (n_texts, n_categories): a 1 for each category that a text was given."""
    if answers.chosen is None:
        return one_hot(answers.category, n_categories)
    return sp.csr_array(answers.chosen, dtype=np.float32)


class Trials:
    """All the texts and labels of an evaluation, and the unfitted estimator to try on them."""

    def __init__(self, estimator: Any, texts: Strings, labels: list[Any], seed: int) -> None:
        self.estimator, self.texts, self.cells, self.seed = estimator, texts, labels, seed
        self.labels = Labels.of(labels, len(texts), estimator.categories, estimator.multi_label, estimator.other)
        names = Strings.of(map(_as_example, self.labels.categories, self.labels.entries))
        tokens = tokenise(Strings.concatenate([texts.take(np.arange(len(texts)), _LONGEST_TEXT), names]))
        self.groups, self._counts = copy_groups(tokens)[: len(texts)], word_counts(tokens)
        self.known = self.labels.known & (np.diff(tokens.offsets)[: len(texts)] > 0)
        self._places = {category: place for place, category in enumerate(self.labels.categories)}

    def dealer(self, rows: np.ndarray) -> Dealer:
        return Dealer(rows, self.known, self.labels.members, self.groups, self.seed)

    def run(self, split: Split, taught: np.ndarray | None = None) -> Trial:
        """Only the `taught` rows keep their labels, but all the fitted rows' categories are named."""
        categories, members = self.labels.categories, self.labels.members
        estimator = clone(self.estimator)
        if taught is None:
            taught = split.fitted[self.known[split.fitted]]
        else:
            named = np.union1d(
                members[split.fitted].indices, [self._places[each] for each in as_codebook(estimator.categories).paths]
            )
            estimator.set_params(categories=Codebook(self.labels.entries[at] for at in named.astype(int)))
        shown = set(taught.tolist())
        cells = [self.cells[row] if row in shown else None for row in split.fitted.tolist()]
        with without_notices():
            model = estimator.fit(self.texts.take(split.fitted), cells).model_

        answers = model.answer(self.texts.take(split.tested))
        places = np.array([self._places[category] for category in model.categories])
        renumbering = one_hot(places, len(categories))
        chosen = choices_of(answers, len(places)) @ renumbering
        answers = answers._replace(category=np.append(places, -1)[answers.category], chosen=None)

        wrong = np.flatnonzero(abs(chosen - members[split.tested]).sum(1))
        worst = split.tested[wrong[np.argsort(-answers.confidence[wrong], kind="stable")[:WORST]]]
        mistakes = list(map(Mistake, worst.tolist(), model.explain(self.texts.take(worst))))

        # The baseline gets what the classifier got: the same labels, and each name as one more example.
        examples = self._counts[np.append(taught, len(self.texts) + places)]
        targets = sp.vstack([members[taught], renumbering], "csr")
        seen, tested = self._counts[split.fitted], self._counts[split.tested]
        baseline = baseline_choices(seen, examples, targets, tested, self.labels.multi_label)
        return Trial(answers, chosen, baseline, mistakes)


@contextmanager
def without_notices() -> Iterator[None]:
    """Each trial's fit would repeat them, about data that is not quite the user's. Warnings still pass."""
    level = log.level
    log.setLevel(max(log.getEffectiveLevel(), logging.WARNING))
    try:
        yield
    finally:
        log.setLevel(level)


def _as_example(category: Any, entry: Category) -> str:
    return " ".join([name_as_words(category), entry.description, *entry.examples])
