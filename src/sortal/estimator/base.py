"""What every estimator does once its `fit` has folded what it learned into `model_`."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from sortal.errors import InputError
from sortal.estimator.labels import Labels
from sortal.estimator.parameters import to_json
from sortal.files import StrPath
from sortal.inference import Answers, Model, Prediction
from sortal.inference.batch import Given
from sortal.text.strings import Strings, as_texts
from sortal.text.tokens import hash_words


class HeldOut(NamedTuple):
    """Scores of labelled texts, each from a fit that did not see its label."""

    places: np.ndarray  # for each text, its row in `scores`, or -1
    scores: np.ndarray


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

    def _fit(self, texts: Strings, labels: Labels, hold_out: bool) -> tuple[Model, HeldOut]:
        """The model, and held-out scores: for every labelled text that allows it if `hold_out`, or else for any."""
        raise NotImplementedError

    def _fit_checked(self, texts: Any, labels: Any, hold_out: bool) -> tuple[Strings, Given]:
        strings, parsed = self._checked(texts, labels)
        return strings, self._fit_and_keep(strings, parsed, hold_out)

    def _checked(self, texts: Any, labels: Any) -> tuple[Strings, Labels]:
        strings = as_texts(texts)
        if not (strings.utf8[strings.offsets[0] : strings.offsets[-1]] > ord(" ")).any():
            raise InputError("There are no texts to learn from. Give at least one that is not blank.")
        return strings, Labels.of(labels, len(strings), self.categories, self.multi_label, self.other)

    def _fit_and_keep(self, strings: Strings, parsed: Labels, hold_out: bool) -> Given:
        model, held_out = self._fit(strings, parsed, hold_out)
        self.model_ = replace(model, parameters=to_json(self.get_params(deep=False)))
        self._labelled_hashes = hash_words(strings.take(np.flatnonzero(parsed.known)))
        return Given(parsed.members, parsed.known, parsed.parents if parsed.parents.nnz else None, *held_out)

    def fit(self, texts: Any = None, labels: Any = None, *, X: Any = None, y: Any = None) -> Self:
        """Learn from `texts`. None, NaN or "" among `labels` marks an unlabelled text; `labels` may be left out.

        Here and below, `X` and `y` are scikit-learn's names for the same.
        """
        self._fit_checked(_either(texts, X), _either(labels, y), hold_out=False)
        return self

    def fit_answer(self, texts: Any, labels: Any = None, min_confidence: float = 0.0) -> Answers:
        """Fit, and answer these same texts in columns.

        A labelled text keeps its label. Its confidence is that of a fit without it, and it is flagged if that is low.
        """
        strings, given = self._fit_checked(texts, labels, hold_out=True)
        return self.model_.answer(strings, min_confidence, self.n_jobs, given)

    def fit_explain(self, texts: Any, labels: Any = None) -> list[Prediction]:
        """As `fit_answer`, with one `Prediction` per text."""
        strings, given = self._fit_checked(texts, labels, hold_out=True)
        return self.model_.explain(strings, self.n_jobs, given)

    def predict(self, texts: Any = None, *, X: Any = None) -> Any:
        """An array with a category for each text; if multi-label, a list of lists."""
        return self.model_.predict(texts if X is None else X, self.n_jobs)

    def predict_proba(self, texts: Any = None, *, X: Any = None) -> np.ndarray:
        """Probabilities, of shape (n_texts, n_categories), in the order of `classes_`."""
        return self.model_.probabilities(_either(texts, X), self.n_jobs)

    def score(
        self, texts: Any = None, labels: Any = None, sample_weight: Any = None, *, X: Any = None, y: Any = None
    ) -> float:
        """The share of the labelled texts that get exactly their labels, or a child of one that names a parent."""
        predicted = self.predict(_either(texts, X))
        truth = Labels.of(_either(labels, y), len(predicted), self.model_.categories, self.model_.multi_label)
        if not truth.known.any():
            raise InputError("None of these texts has a label, so there is nothing to score against.")
        guesses = Labels.of(predicted, len(predicted), truth.categories, truth.multi_label).members
        under_parents = guesses.multiply(truth.parents)
        right = (truth.members + under_parents != guesses).sum(1) == 0
        right &= (under_parents.sum(1) > 0) | (truth.parents.sum(1) == 0)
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


def _either(ours: Any, theirs: Any) -> Any:
    return ours if theirs is None else theirs
