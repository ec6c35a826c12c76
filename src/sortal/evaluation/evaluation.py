"""How well a classifier does on labelled texts that its fits did not see, beside a baseline."""

from typing import Any

import numpy as np
from sklearn.base import clone

from sortal.codebook import Codebook, as_codebook
from sortal.errors import InputError
from sortal.evaluation.assessment import Assessment, CurvePoint
from sortal.evaluation.outcome import Outcome
from sortal.evaluation.splits import Split
from sortal.evaluation.trials import ask, fit_and_ask
from sortal.evaluation.truth import LabelledTexts
from sortal.inference import Model
from sortal.progress import track
from sortal.text.strings import Strings

FOLDS = 5


class ModelEvaluation(Assessment):
    """A saved model, tested on all the labelled texts. There is no baseline: the model does not hold its labels."""

    kind, method = "model", "the saved model"

    def __init__(self, model: Model, texts: Strings, labels: list[Any]) -> None:
        self.data = LabelledTexts(texts, labels, Codebook(model.categories), model.multi_label)
        rows = np.flatnonzero(self.data.is_usable)
        self.outcome = Outcome.of(self.data, [ask(model, self.data, rows)]) if len(rows) else None
        self._is_new = self.data.is_leaf & ~np.isin(
            np.arange(len(self.data.categories)), self.data.places_of(model.categories)
        )

    def _exceptions(self) -> dict[str, Any]:
        unknown = self.data.members @ self._is_new.astype(float) > 0
        return super()._exceptions() | {"Rows labelled with a category that the model does not have": unknown.sum()}


class Evaluation(Assessment):
    """Cross-validation over the labelled texts or, from the row `first_test` on, one test on those.

    A held-out text is left out of its fit altogether, with its copies.
    """

    def __init__(
        self, estimator: Any, texts: Strings, labels: list[Any], first_test: int | None = None, seed: int = 0
    ) -> None:
        estimator = clone(estimator)
        if getattr(estimator, "sentiment", False):  # it is not scored
            estimator.set_params(sentiment=False)
        book = as_codebook(estimator.categories)
        if estimator.other is not None and estimator.other not in book.paths:
            book = Codebook([*book, estimator.other])
        self.data = data = LabelledTexts(texts, labels, book, estimator.multi_label)
        self.estimator, self.first_test, self.seed = estimator, first_test, seed
        rows = np.arange(len(texts))
        self.splits = data.strata(rows, seed).splits(FOLDS) if first_test is None else self._on_test(rows, first_test)
        self.kind = "cross-validation" if first_test is None else "test"
        self.method = f"{len(self.splits)}-fold cross-validation" if first_test is None else "a separate test"
        trials = [fit_and_ask(estimator, data, split) for split in track(self.splits, "Testing", len(self.splits))]
        self.outcome = Outcome.of(data, trials) if trials else None

    def _on_test(self, rows: np.ndarray, first_test: int) -> list[Split]:
        tested, groups = rows[self.data.is_usable & (rows >= first_test)], self.data.groups
        fitted = rows[(rows < first_test) & ~np.isin(groups, groups[tested])]
        if not len(fitted):
            raise InputError("Every text to learn from is also a test text. Leave out --test to cross-validate.")
        return [Split(fitted, tested)] if len(tested) else []

    def _exceptions(self) -> dict[str, Any]:
        counts = super()._exceptions()
        if self.outcome and self.first_test is None:
            alone = self.data.is_usable.sum() - len(self.outcome.rows)
            counts["Labelled rows not tested, being their category's only example"] = alone
        elif self.outcome and self.first_test:
            counts["Rows left out of training, being copies of test texts"] = self.first_test - len(
                self.splits[0].fitted
            )
        return counts

    def learning_curve(self) -> list[CurvePoint]:
        """Accuracy with ever fewer labels, the others' texts staying on as unlabelled. Largest last."""
        if self.outcome is None:
            return []
        data = self.data
        if self.first_test is None:  # two folds still test every text, with fewer fits
            splits, shares = data.strata(np.arange(len(data.texts)), self.seed).splits(2), (0, 1 / 4, 1 / 2, 1.0)
        else:
            splits, shares = self.splits, (0, 1 / 8, 1 / 4, 1 / 2)
        outcomes = {round(np.mean([data.is_usable[split.fitted].sum() for split in self.splits])): self.outcome}
        for share in track(shares, "Learning curve", len(shares)):
            kept = [data.strata(split.fitted, self.seed).thinned(share) for split in splits]
            if (size := round(np.mean([len(rows) for rows in kept]))) not in outcomes:
                try:
                    trials = [fit_and_ask(self.estimator, data, *each) for each in zip(splits, kept, strict=True)]
                except InputError:  # names such as T2-BIL teach nothing without labels
                    continue
                outcomes[size] = Outcome.of(data, trials)
        return [
            CurvePoint(size, each.ours.accuracy, each.baseline.accuracy)
            for size, each in sorted(outcomes.items())
            if each.baseline
        ]
