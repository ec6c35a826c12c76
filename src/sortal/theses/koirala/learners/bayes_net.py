"""A Bayesian network classifier whose arcs are found by K2 (Cooper and Herskovits, 1992)."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln, softmax

from sortal.errors import InputError
from sortal.theses.koirala.learners.base import Learner
from sortal.theses.koirala.learners.discretise import mdl_cut_points

_ADDED = 0.5  # to every count


class BayesNetClassifier(Learner):
    """Weka's BayesNet: columns are cut into intervals, and each depends on the class and on some earlier columns.

    Parameters
    ----------
    max_parents : int
        The most parents of a column, the class included. With 1 this is naive Bayes over the intervals.
    nominal : sequence of int
        The columns whose numbers are codes, each a value of its own.

    Attributes
    ----------
    cut_points_ : list of arrays
        Where each column is cut. A value on a cut point belongs to the interval below it.
    parents_ : dict
        For each column that has cut points, its parents besides the class. The other columns play no part.
    """

    cut_points_: list[np.ndarray]
    parents_: dict[int, list[int]]
    class_log_prior_: np.ndarray
    log_tables_: list[np.ndarray]  # for each of `parents_`, indexed by class, the parents' states, and its own

    def __init__(self, max_parents: int = 1, *, nominal: Sequence[int] = ()) -> None:
        self.max_parents = max_parents
        self.nominal = nominal

    def fit(self, X: Any, y: Any) -> "BayesNetClassifier":
        if not isinstance(self.max_parents, Integral) or self.max_parents < 1:
            raise InputError(f"max_parents is {self.max_parents!r}. It counts the class, so give 1 or more.")
        table, labels = self._training_table(X, y)
        self.cut_points_ = mdl_cut_points(table, labels)
        for column, values in self._nominal_values(table, self.nominal).items():
            self.cut_points_[column] = values[:-1]
        used = [column for column, points in enumerate(self.cut_points_) if len(points)]
        sizes = np.array([len(self.cut_points_[column]) + 1 for column in used], np.int64)
        states = self._states(table, used)

        self.class_log_prior_ = _log_shares(np.bincount(labels))
        self.parents_, self.log_tables_ = {}, []
        search = _ParentSearch(states, sizes) if self.max_parents > 1 else None
        for node, column in enumerate(used):
            parents = search.parents(node, labels, self.max_parents - 1) if search else []
            family = [*parents, node]
            counts = np.zeros((len(self.classes_), *sizes[family]))
            np.add.at(counts, (labels, *states[family]), 1)
            self.parents_[column] = [used[parent] for parent in parents]
            self.log_tables_.append(_log_shares(counts))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        table = self._test_table(X)
        states = dict(zip(self.parents_, self._states(table, list(self.parents_)), strict=True))
        scores = np.repeat(self.class_log_prior_[:, None], table.shape[0], axis=1)
        for (column, parents), log_table in zip(self.parents_.items(), self.log_tables_, strict=True):
            scores += log_table[:, *(states[member] for member in (*parents, column))]
        return softmax(scores.T, axis=1)

    def _states(self, table: csr_array, used: list[int]) -> np.ndarray:
        """(len(used), n_rows): which of its intervals each used column's value is in."""
        by_column = table.tocsc()
        states = np.empty((len(used), table.shape[0]), np.int32)
        for state, column in zip(states, used, strict=True):
            stored, points = slice(*by_column.indptr[column : column + 2]), self.cut_points_[column]
            state[:] = points.searchsorted(0.0)
            state[by_column.indices[stored]] = points.searchsorted(by_column.data[stored])
        return states


def _log_shares(counts: np.ndarray) -> np.ndarray:
    return np.log((counts + _ADDED) / (counts + _ADDED).sum(axis=-1, keepdims=True))


class _ParentSearch:
    """K2's hill climbing. All candidate parents are counted in one pass over the cells outside their first state."""

    def __init__(self, states: np.ndarray, sizes: np.ndarray) -> None:
        self.states, self.sizes = states, sizes
        self.firsts = np.append(0, sizes.cumsum())  # the states of all nodes are numbered in one run
        nodes, self.rows = np.nonzero(states)
        self.numbers = self.firsts[nodes] + states[nodes, self.rows]
        self.log_rising = gammaln(np.arange(states.shape[1] + 1) + _ADDED) - gammaln(_ADDED)

    def parents(self, node: int, labels: np.ndarray, limit: int) -> list[int]:
        """Add the earlier node that raises the score most, for as long as one does."""
        parents: list[int] = []
        size, firsts, width = self.sizes[node], self.firsts[:node], self.firsts[node]
        earlier = slice(np.searchsorted(self.numbers >= width, True))
        settings = labels  # each row's combination of the class and the parents so far
        while len(parents) < min(limit, node):
            cells = settings * size + self.states[node]
            totals = np.bincount(cells, minlength=(settings.max() + 1) * size)
            joint = np.bincount(
                cells[self.rows[earlier]] * width + self.numbers[earlier], minlength=len(totals) * width
            ).reshape(-1, width)
            joint[:, firsts] = totals[:, None] - np.add.reduceat(joint, firsts, axis=1)
            scores = np.add.reduceat(self._scores(joint, size), firsts)
            # A parent that the node already has splits nothing further, and so gains nothing.
            best = int(scores.round(8).argmax())
            if scores[best] <= self._scores(totals[:, None], size)[0] + 1e-6:
                break
            parents.append(best)
            settings = np.unique(settings * self.sizes[best] + self.states[best], return_inverse=True)[1]
        return parents

    def _scores(self, counts: np.ndarray, size: int) -> np.ndarray:
        """The log marginal likelihood of each column of `counts`, whose rows are (setting, state) pairs."""
        by_setting = counts.reshape(-1, size, counts.shape[1]).sum(axis=1)
        normalisers = gammaln(by_setting + size * _ADDED) - gammaln(size * _ADDED)
        return self.log_rising[counts].sum(axis=0) - normalisers.sum(axis=0)
