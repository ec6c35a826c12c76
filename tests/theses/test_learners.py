import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import entropy
from sklearn.utils.estimator_checks import check_estimator

from sortal.errors import InputError
from sortal.learners import BayesNetClassifier, C45Classifier, NaiveBayesClassifier, SVMClassifier
from sortal.theses.koirala.learners.cuts import SortedColumns
from sortal.theses.koirala.learners.tree import expected_errors

LEARNERS = [C45Classifier(), BayesNetClassifier(max_parents=2), NaiveBayesClassifier(), SVMClassifier()]


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_learners_keep_scikit_learns_contract(learner):
    results = check_estimator(learner, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_sparse_and_dense_tables_give_the_same_answers(learner):
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 6)) * (random.random((200, 6)) < 0.4)
    y = np.where(X[:, 0] + X[:, 1] > 0, "zoo", "art")
    dense = learner.fit(X, y).predict(X)
    assert (dense == y).mean() > 0.75
    assert (learner.fit(csr_array(X), y).predict(csr_array(X)) == dense).all()


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_a_table_that_says_nothing_gives_the_commonest_class(learner):
    assert learner.fit(np.zeros((4, 2)), ["a", "b", "b", "b"]).predict([[0, 0]]) == ["b"]
    assert learner.fit([[0], [1]], ["a", "a"]).predict([[5]]) == ["a"]


@given(st.lists(st.tuples(st.integers(-2, 3), st.integers(0, 3), st.integers(0, 2)), min_size=1), st.integers(1, 3))
def test_best_cuts_agree_with_trying_every_cut(rows, smallest):
    table, labels = np.array(rows, float)[:, :2], np.array(rows)[:, 2]
    expected = []
    for feature, column in enumerate(table.T):
        values = np.unique(column)
        tried = []
        for point in (values[1:] + values[:-1]) / 2:
            sides = labels[column <= point], labels[column > point]
            if min(map(len, sides)) >= smallest:
                tried.append((round(sum(len(side) * entropy(np.bincount(side), base=2) for side in sides), 7), point))
        if tried:
            expected += [feature, *min(tried), len(tried)]
    columns = SortedColumns.of(csr_array(table), labels)
    cuts = columns.best_cuts(columns.entries, np.bincount(labels), smallest)
    assert np.ravel(cuts[["feature", "spread", "point", "choices"]].tolist()) == pytest.approx(expected, abs=1e-6)


def test_a_pure_leaf_expects_the_errors_at_which_it_would_be_pure_a_quarter_of_the_time():
    rate = expected_errors(np.array([6, 0]), 0.25) / 6
    assert (1 - rate) ** 6 == pytest.approx(0.25)


def test_the_tree_prints_its_tests_and_leaves():
    X = [[0, 0]] * 6 + [[0, 4]] * 5 + [[2, 0], [2, 4]] * 10
    tree = C45Classifier().fit(X, ["earn"] * 6 + ["ship"] * 4 + ["earn"] + ["crude"] * 20)
    expected = ["oil <= 0", "|   port <= 0: earn (6)", "|   port > 0: ship (5/1)", "oil > 0: crude (20)"]
    assert tree.export_text(["oil", "port"]).splitlines() == expected
    assert str(tree).startswith("x0 <= 0")
    assert tree.predict_proba([[0, 9]]).tolist() == [[0, 1 / 5, 4 / 5]]


def test_pruning_removes_tests_that_only_fit_noise():
    random = np.random.default_rng(0)
    X = random.integers(0, 2, (600, 8))
    y = X[:, 0] ^ (random.random(600) < 0.1)
    assert len(str(C45Classifier().fit(X, y)).splitlines()) == 2


def test_a_tree_deeper_than_pythons_stack_fits_prints_and_pickles():
    size = 1100
    rows = np.arange(25 * size)  # each column marks 25 rows of its own
    X = csr_array((np.ones(len(rows)), (rows, rows // 25)), shape=(30 * size, size))
    y = np.arange(30 * size) < len(rows)
    tree = pickle.loads(pickle.dumps(C45Classifier().fit(X, y)))
    assert len(str(tree).splitlines()) == 2 * size
    assert (tree.predict(X) == y).all()


def test_a_second_parent_lets_the_bayes_net_count_a_repeated_column_once():
    column = np.array([0] * 40 + [1] * 10 + [0] * 10 + [1] * 40)
    X, y = np.column_stack([column, column, np.arange(100) % 2]), np.arange(100) // 50
    naive, net = BayesNetClassifier().fit(X, y), BayesNetClassifier(max_parents=3).fit(X, y)
    assert [points.tolist() for points in net.cut_points_] == [[0.5], [0.5], []]
    assert (naive.parents_, net.parents_) == ({0: [], 1: []}, {0: [], 1: [0]})
    assert naive.predict_proba([[1, 1, 0]])[0, 1] == pytest.approx(40.5**2 / (40.5**2 + 10.5**2))
    odds = (40.5 * 40.5 / 41) / (10.5 * 10.5 / 11)
    assert net.predict_proba([[1, 1, 0]])[0, 1] == pytest.approx(odds / (1 + odds))


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (C45Classifier(confidence=0.9), "confidence is 0.9"),
        (C45Classifier(min_samples_leaf=0), "min_samples_leaf is 0"),
        (C45Classifier(nominal=[3]), "nominal has 3"),
        (BayesNetClassifier(max_parents=0), "max_parents is 0"),
    ],
)
def test_a_bad_setting_is_named(learner, message):
    with pytest.raises(InputError, match=message):
        learner.fit([[0], [1]], [0, 1])
