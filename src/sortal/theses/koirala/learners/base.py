"""What the learners share: checking their input."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sortal.errors import InputError


class Learner(ClassifierMixin, BaseEstimator):
    """Takes a dense or sparse table of numbers, none of them missing."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _training_table(self, X: Any, y: Any) -> tuple[csr_array, np.ndarray]:
        """`X`, and each row's place in `classes_`."""
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        return _canonical(X), labels

    def _test_table(self, X: Any) -> csr_array:
        check_is_fitted(self)
        return _canonical(validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False))

    def _nominal_values(self, table: csr_array, nominal: Sequence[int]) -> dict[int, np.ndarray]:
        """The distinct values of each column in `nominal`."""
        for column in nominal:
            if not (isinstance(column, Integral) and 0 <= column < table.shape[1]):
                raise InputError(f"nominal has {column!r}, but the columns are numbered 0 to {table.shape[1] - 1}.")
        return {int(column): np.unique(table[:, [column]].toarray()) for column in nominal}

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


def _canonical(X: Any) -> csr_array:
    table = csr_array(X, copy=True)
    table.sum_duplicates()
    table.eliminate_zeros()
    return table
