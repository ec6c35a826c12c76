"""C4.5 decision trees (Quinlan, 1993), with the penalty on numeric tests of its release 8 (Quinlan, 1996)."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.validation import check_is_fitted

from sortal.errors import InputError
from sortal.theses.koirala.learners.base import Learner
from sortal.theses.koirala.learners.cuts import SortedColumns, spread
from sortal.theses.koirala.learners.tree import NODE, Rows, Tree

_SAME_VALUE = 1e-5  # C4.5 never cuts between values as close as this


class C45Classifier(Learner):
    """Weka's J48: tests are chosen by gain ratio, and the tree is pruned by expected errors, with subtree raising.

    Parameters
    ----------
    confidence : float
        Above 0 and up to 0.5. Lower prunes more.
    min_samples_leaf : int
        A test must send this many rows down two of its branches.
    nominal : sequence of int
        The columns whose numbers are codes. A test on one has a branch per value.
    """

    tree_: Tree
    shares_: np.ndarray  # (n_nodes, n_classes)
    nominal_values_: dict[int, np.ndarray]

    def __init__(self, confidence: float = 0.25, min_samples_leaf: int = 2, *, nominal: Sequence[int] = ()) -> None:
        self.confidence = confidence
        self.min_samples_leaf = min_samples_leaf
        self.nominal = nominal

    def fit(self, X: Any, y: Any) -> "C45Classifier":
        if not (isinstance(self.confidence, Real) and 0 < self.confidence <= 0.5):
            raise InputError(f"confidence is {self.confidence!r}. Give a number above 0 and up to 0.5.")
        if not isinstance(self.min_samples_leaf, Integral) or self.min_samples_leaf < 1:
            raise InputError(f"min_samples_leaf is {self.min_samples_leaf!r}. Give a whole number, 1 or more.")
        table, labels = self._training_table(X, y)
        self.nominal_values_ = self._nominal_values(table, self.nominal)
        self.tree_ = _Grower(table, labels, self.nominal_values_, self.min_samples_leaf).grow()
        self.tree_.prune(Rows(table), labels, self.confidence)

        self.shares_ = self.tree_.counts / np.maximum(self.tree_.counts.sum(axis=1, keepdims=True), 1)
        for node, parent, _ in self.tree_.walk():
            if not self.shares_[node].any():  # a value that no training row at the parent had
                self.shares_[node] = self.shares_[parent]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        table = self._test_table(X)
        return self.shares_[Rows(table).descend(self.tree_.nodes, np.arange(table.shape[0]))]

    def export_text(self, feature_names: Sequence[str] | None = None) -> str:
        """The tree as indented tests. A leaf shows its class, its training rows, and how many of them it gets wrong."""
        check_is_fitted(self)
        if feature_names is None:
            feature_names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(self.n_features_in_)])
        if len(feature_names) != self.n_features_in_:
            raise InputError(f"Got {len(feature_names)} feature names for {self.n_features_in_} columns.")
        nodes, lines = self.tree_.nodes, []
        for node, parent, depth in self.tree_.walk():
            feature, branch = nodes["feature"][parent], node - nodes["first"][parent]
            if feature in self.nominal_values_:
                test = f"= {self.nominal_values_[feature][branch]:g}"
            else:
                test = f"{'>' if branch else '<='} {nodes['upper'][node - branch]:g}"
            lines.append(f"{'|   ' * depth}{feature_names[feature]} {test}{self._verdict(node)}")
        return "\n".join(lines) or self._verdict(0)

    def _verdict(self, node: int) -> str:
        if self.tree_.children(node):
            return ""
        counts = self.tree_.counts[node]
        wrong = counts.sum() - counts.max()
        return f": {self.classes_[self.shares_[node].argmax()]} ({counts.sum()}{f'/{wrong}' if wrong else ''})"

    def __str__(self) -> str:
        return self.export_text() if hasattr(self, "tree_") else repr(self)


class _Grower:
    def __init__(self, table: csr_array, labels: np.ndarray, nominal: dict[int, np.ndarray], smallest: int) -> None:
        self.table, self.labels, self.nominal, self.smallest = Rows(table), labels, nominal, smallest
        self.n_classes = labels.max() + 1
        self.columns = SortedColumns.of(table, labels)
        self.codes = {
            feature: values.searchsorted(table[:, [feature]].toarray().ravel()) for feature, values in nominal.items()
        }
        self.bounds = np.searchsorted(self.columns.entries["feature"], np.arange(table.shape[1] + 1))
        self.negated_values = -self.columns.entries["value"]

    def grow(self) -> Tree:
        nodes, counts = [(0, 0, 0, np.inf)], [np.bincount(self.labels)]
        branch_of = np.empty(len(self.labels), np.int64)
        numeric = ~np.isin(self.columns.entries["feature"], list(self.nominal))
        pending = [(0, np.arange(len(self.labels)), self.columns.entries.compress(numeric))]
        while pending:
            node, rows, entries = pending.pop()
            if (test := self._best_test(rows, entries, counts[node])) is None:
                continue
            feature, uppers = test
            children = [(0, 0, 0, upper) for upper in (*uppers, np.inf)]
            nodes[node] = (feature, len(nodes), len(children), nodes[node][-1])
            stump = np.array([(feature, 1, len(children), np.inf), *children], NODE)
            branch_of[rows] = row_branches = self.table.descend(stump, rows) - 1
            entry_branches = branch_of.take(entries["row"])
            for branch, child in enumerate(children):
                own = rows[row_branches == branch]
                pending.append((len(nodes), own, entries.compress(entry_branches == branch)))
                nodes.append(child)
                counts.append(np.bincount(self.labels[own], minlength=self.n_classes))
        return Tree(np.array(nodes, NODE), np.array(counts))

    def _best_test(self, rows: np.ndarray, entries: np.ndarray, totals: np.ndarray) -> tuple[int, np.ndarray] | None:
        """Of the tests with at least average gain, the one with the best gain ratio: its feature and cut points."""
        size, before = len(rows), spread(totals)
        if size < 2 * self.smallest or totals.max() == size:
            return None
        smallest = max(self.smallest, min(25, 0.1 * size / self.n_classes))
        cuts = self.columns.best_cuts(entries, totals, smallest, _SAME_VALUE)
        gains = (before - cuts["spread"] - np.log2(cuts["choices"])) / size
        cuts, gains = cuts[gains > 1e-6], gains[gains > 1e-6]
        features, costs = cuts["feature"], spread(np.column_stack([cuts["above"], size - cuts["above"]])) / size
        for feature, codes in self.codes.items():
            counts = np.zeros((len(self.nominal[feature]), self.n_classes))
            np.add.at(counts, (codes[rows], self.labels[rows]), 1)
            if np.count_nonzero(counts.sum(axis=1) >= self.smallest) >= 2:
                features, gains = np.append(features, feature), np.append(gains, (before - spread(counts).sum()) / size)
                costs = np.append(costs, spread(counts.sum(axis=1)) / size)
        if gains.max(initial=0) <= 1e-6:
            return None
        ratios = np.where(gains >= gains.mean() - 1e-3, gains / costs, 0)
        best = np.lexsort((features, ratios < ratios.max() - 1e-6))[0]
        feature = int(features[best])
        if feature in self.nominal:
            return feature, self.nominal[feature][:-1]
        return feature, np.array([self._seen_value(feature, cuts["point"][best])])

    def _seen_value(self, feature: int, point: float) -> float:
        """The greatest value of the training table up to `point`, so that a test quotes a value that occurs."""
        negated = self.negated_values[self.bounds[feature] : self.bounds[feature + 1]]
        at = negated.searchsorted(-point - _SAME_VALUE / 10)
        return -negated[at] if at < len(negated) else self.columns.floors[feature]
