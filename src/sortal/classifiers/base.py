"""What every estimator does once its `fit` has folded what it learned into `model_`."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from sortal.files import StrPath
from sortal.model import Model, Prediction


class FoldedClassifier(ClassifierMixin, BaseEstimator):
    """Texts may be a list, an array, or a pandas, polars or Arrow column.

    Attributes
    ----------
    model_ : sortal.model.Model
    classes_ : ndarray of shape (n_categories,)
    """

    model_: Model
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

    def predict(self, texts: Any) -> Any:
        """An array with a category for each text; if multi-label, a list of lists."""
        return self.model_.predict(texts, self.n_jobs)

    def predict_proba(self, texts: Any) -> np.ndarray:
        """Probabilities, of shape (n_texts, n_categories), in the order of `classes_`."""
        return self.model_.probabilities(texts, self.n_jobs)

    def explain(self, texts: Any) -> list[Prediction]:
        """One `Prediction` per text: its category, confidence, reason for review, and each term's weight."""
        return self.model_.explain(texts, self.n_jobs)

    def save(self, path: StrPath) -> None:
        """Write a self-contained model file, which `sortal.load` opens."""
        self.model_.save(path)
