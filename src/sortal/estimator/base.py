"""What every estimator does once its `fit` has folded what it learned into `model_`."""

from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from sortal.errors import InputError
from sortal.estimator.labels import Labels
from sortal.files import StrPath
from sortal.inference import Answers, Model, Prediction
from sortal.text.strings import Strings, as_texts
from sortal.text.tokens import hash_words

Fold = tuple[np.ndarray, Model]


class FoldedClassifier(ClassifierMixin, BaseEstimator):
    """Texts may be a list, an array, or a pandas, polars or Arrow column.

    Attributes
    ----------
    model_ : sortal.model.Model
    classes_ : ndarray of shape (n_categories,)
    """

    model_: Model
    categories: Any
    multi_label: bool = False
    other: Any = None
    _labelled_hashes: Any = ()
    n_jobs: int | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        tags.target_tags.required = False
        return tags

    def __getattr__(self, name: str) -> Any:
        if name in ("model_", "classes_"):
            raise NotFittedError(f"This {type(self).__name__} has not been fitted. Call fit(texts, labels) first.")
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    @property
    def classes_(self) -> np.ndarray:
        return self.model_.classes

    def _fit(self, texts: Strings, labels: Labels, hold_out: bool) -> tuple[Model, Iterable[Fold]]:
        """The model, and if `hold_out`, folds of rows, each with a model that saw neither their labels nor guesses."""
        raise NotImplementedError

    def _fit_checked(self, texts: Any, labels: Any, hold_out: bool) -> tuple[Strings, Labels, Iterable[Fold]]:
        strings = as_texts(texts)
        if not (strings.utf8[strings.offsets[0] : strings.offsets[-1]] > ord(" ")).any():
            raise InputError("There are no texts to learn from. Give at least one that is not blank.")
        parsed = Labels.of(labels, len(strings), self.categories, self.multi_label, self.other)
        self.model_, folds = self._fit(strings, parsed, hold_out)
        self._labelled_hashes = hash_words(strings)[parsed.known]
        return strings, parsed, folds

    def fit(self, texts: Any, labels: Any = None) -> Self:
        """Learn from `texts`. None, NaN or "" among `labels` marks an unlabelled text; `labels` may be left out."""
        self._fit_checked(texts, labels, hold_out=False)
        return self

    def fit_answer(self, texts: Any, labels: Any = None, min_confidence: float = 0.0) -> Answers:
        """Fit, and answer these same texts in columns, each by a model that has not learned its answer by heart.

        A labelled text keeps its label, and is flagged for review if the label looks wrong.
        """
        parts, order = self._fit_and_ask(
            texts, labels, lambda model, rows, given: model.answer(rows, min_confidence, self.n_jobs, given)
        )
        return Answers.concatenate(parts).take(order)

    def fit_explain(self, texts: Any, labels: Any = None) -> list[Prediction]:
        """As `fit_answer`, with one `Prediction` per text."""
        parts, order = self._fit_and_ask(
            texts, labels, lambda model, rows, given: model.explain(rows, self.n_jobs, given)
        )
        predictions = [prediction for part in parts for prediction in part]
        return [predictions[place] for place in order.tolist()]

    def _fit_and_ask(self, texts: Any, labels: Any, ask: Callable[..., Any]) -> tuple[list[Any], np.ndarray]:
        """Each fold's result, the fitted model's for rows in no fold, and each text's place among them all."""
        strings, parsed, folds = self._fit_checked(texts, labels, hold_out=True)
        parts, asked = [], []

        def ask_about(rows: np.ndarray, model: Model) -> None:
            parts.append(ask(model, strings.take(rows), (parsed.members[rows], parsed.known[rows])))
            asked.append(rows)

        for rows, model in folds:
            ask_about(rows, model)
        rest = np.ones(len(strings), bool)
        for rows in asked:
            rest[rows] = False
        ask_about(np.flatnonzero(rest), self.model_)
        return parts, np.argsort(np.concatenate(asked))

    def predict(self, texts: Any) -> Any:
        """An array with a category for each text; if multi-label, a list of lists."""
        return self.model_.predict(texts, self.n_jobs)

    def predict_proba(self, texts: Any) -> np.ndarray:
        """Probabilities, of shape (n_texts, n_categories), in the order of `classes_`."""
        return self.model_.probabilities(texts, self.n_jobs)

    def score(self, texts: Any, labels: Any, sample_weight: Any = None) -> float:
        """The share of the labelled texts that get exactly their labels. Unlabelled ones are passed over."""
        predicted = self.predict(texts)
        truth = Labels.of(labels, len(predicted), self.model_.categories, self.model_.multi_label)
        if not truth.known.any():
            raise InputError("None of these texts has a label, so there is nothing to score against.")
        guesses = Labels.of(predicted, len(predicted), truth.categories, truth.multi_label)
        right = (truth.members != guesses.members).sum(1) == 0
        return float(
            np.average(right, weights=truth.known * (1 if sample_weight is None else np.asarray(sample_weight)))
        )

    def explain(self, texts: Any) -> list[Prediction]:
        """One `Prediction` per text: its category, confidence, reason for review, and each term's weight."""
        return self.model_.explain(texts, self.n_jobs)

    def suggest(self, texts: Any, n: int = 10) -> list[int]:
        """The positions in `texts` of up to `n` unlabelled texts whose labels would help most, best first.

        Empty texts, non-answers and copies are passed over. A loaded model cannot know which texts had labels.
        """
        from sortal.estimator.suggesting import suggest

        return suggest(self.model_, as_texts(texts), n, self._labelled_hashes, self.n_jobs)

    def save(self, path: StrPath) -> None:
        """Write a self-contained model file, which `sortal.load` opens."""
        self.model_.save(path)
