"""The two learners that scikit-learn has, set up as Weka's."""

from threading import Lock
from typing import Any

import numpy as np
from scipy.special import ndtr, softmax
from sklearn.dummy import DummyClassifier
from sklearn.multiclass import OneVsOneClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVC

from sortal.theses.koirala.learners.base import Learner

_LIBLINEAR = Lock()  # it has one random generator for the whole process


class NaiveBayesClassifier(Learner):
    """Weka's NaiveBayes: a normal distribution per class and column, over values rounded to the column's precision.

    The precision is the mean gap between a column's distinct values, and no distribution is much narrower. A value's
    likelihood is the area over its rounding interval.
    """

    def fit(self, X: Any, y: Any) -> "NaiveBayesClassifier":
        table, labels = self._training_table(X, y)
        dense = table.toarray()
        gaps = np.array([len(np.unique(column)) - 1 for column in dense.T])
        self.precision_ = np.where(gaps, np.ptp(dense, axis=0) / np.maximum(gaps, 1), 0.01)
        priors = (np.bincount(labels) + 1) / (len(labels) + len(self.classes_))
        self.gaussians_ = GaussianNB(priors=priors, var_smoothing=0).fit(np.rint(dense / self.precision_), labels)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        cells = self._test_table(X).tocoo()
        steps = np.rint(cells.data / self.precision_[cells.col])
        scores = []
        for means, variances in zip(self.gaussians_.theta_, self.gaussians_.var_, strict=True):
            deviations = np.maximum(np.sqrt(variances), 1 / 6)
            at_zero = _log_area(-means, deviations)
            changes = _log_area(steps - means[cells.col], deviations[cells.col]) - at_zero[cells.col]
            scores.append(at_zero.sum() + np.bincount(cells.row, changes, cells.shape[0]))
        return softmax(np.transpose(scores) + np.log(self.gaussians_.class_prior_), axis=1)


def _log_area(offsets: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    # The floor is Weka's. It keeps one far-out value from ruling a class out.
    return np.log(np.maximum(ndtr((offsets + 0.5) / deviations) - ndtr((offsets - 0.5) / deviations), 1e-75))


class SVMClassifier(Learner):
    """Weka's SMO: a linear support vector machine for each pair of classes, on columns scaled from 0 to 1.

    LIBLINEAR solves them, in time that grows only as the number of rows.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def fit(self, X: Any, y: Any) -> "SVMClassifier":
        table, labels = self._training_table(X, y)
        # LIBLINEAR penalises the intercept and SMO does not; scaling it up makes the penalty slight.
        machine = LinearSVC(C=self.C, loss="hinge", intercept_scaling=3, tol=0.01, max_iter=100_000, random_state=0)
        machines = OneVsOneClassifier(machine) if len(self.classes_) > 1 else DummyClassifier()
        with _LIBLINEAR:
            self.machines_ = make_pipeline(MinMaxScaler(), machines).fit(table.toarray(), labels)
        return self

    def predict(self, X: Any) -> np.ndarray:
        dense = self._test_table(X).toarray()
        return self.classes_[self.machines_.predict(dense)]
