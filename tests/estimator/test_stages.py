from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression

from sortal.estimator import calibration
from sortal.estimator.first_guess import first_guess
from sortal.estimator.fitting import fit
from sortal.estimator.labels import Labels
from sortal.estimator.prior import prior_of
from sortal.estimator.regression import minimise
from sortal.estimator.sample import Sample
from sortal.estimator.settings import Settings
from sortal.estimator.spreading import Neighbourhood, spread
from sortal.estimator.training import TrainingSet
from sortal.inference.links import sigmoid, softmax
from sortal.inference.tree import Tree
from sortal.matrices import times, unit
from sortal.neighbours import neighbour_graph
from sortal.text.clauses import Passages
from sortal.text.strings import Strings
from sortal.views.base import Features

PLAIN = Settings(penalty=0.5, many_labels=np.inf, steps=60, bias=0, feature_shares={"a": 1, "b": 1})


def sparse(random, *shape):
    return sp.random_array(shape, density=0.2, format="csr", dtype=np.float32, rng=random)


def view(name, features=None, prior=None):
    return SimpleNamespace(name=name, features=features, prior=prior, variance=0.5, unclaimed=None)


def training_of(labels, k, multi_label=False):
    texts, targets = Strings.of(["x"] * len(labels)), np.eye(k + 1, k, dtype=np.float32)[labels]
    known, tree = targets.any(1), Tree(range(k))
    parts = targets, np.zeros_like(targets, bool), known.astype(np.float32), np.flatnonzero(known)
    return TrainingSet(
        texts, Passages.whole(texts), *parts, np.arange(0), np.ones(k, bool), np.zeros(k, bool), tree, -1, multi_label
    )


@pytest.fixture
def views():
    random = np.random.default_rng(0)
    dense, factored = random.standard_normal((60, 3), np.float32), (sparse(random, 60, 9), sparse(random, 9, 5))
    return [view("a", Features(dense)), view("b", Features(*factored))]


def fitted_scores(views, training, settings=PLAIN):
    prior = prior_of(views, training, settings)
    return fit(prior, np.ones(2), training, settings).scores(training.rows)


def test_sparse_products_agree_with_scipy():
    random = np.random.default_rng(0)
    rows, dense = sparse(random, 30, 30), random.standard_normal((30, 7), np.float32)
    np.testing.assert_allclose(times(rows, dense), rows @ dense, atol=1e-5)
    np.testing.assert_allclose(times(rows, dense, transposed=True), rows.T @ dense, atol=1e-5)


def test_a_part_of_a_view_keeps_its_values(views):
    features = views[1].features
    part, columns = features.take(np.array([3, 5]))
    assert part.width < features.width
    whole = (features.left @ features.right).toarray()
    np.testing.assert_allclose((part.left @ part.right).toarray(), whole[[3, 5]][:, columns])


@pytest.mark.parametrize("multi_label", [False, True])
def test_the_fit_agrees_with_scikit_learn(views, multi_label):
    labels = np.arange(60) % (2 if multi_label else 3)
    scores = fitted_scores(views, training_of(labels, labels.max() + 1, multi_label))
    matrix = np.hstack([views[0].features.left, (views[1].features.left @ views[1].features.right).toarray()])
    peer, centred = LogisticRegression(C=2, fit_intercept=False, tol=1e-8, max_iter=1000), matrix - matrix.mean(0)
    expected = peer.fit(centred, labels).predict_proba(centred)
    ours = sigmoid(scores) if multi_label else softmax(scores)
    np.testing.assert_allclose(ours, expected, atol=2e-3)


def test_writing_out_the_gram_matrix_changes_no_score(views, monkeypatch):
    training, settings = training_of(np.arange(60) % 25, 25), replace(PLAIN, steps=20)
    in_factors = fitted_scores(views, training, settings)
    monkeypatch.setattr("sortal.estimator.regression._MANY_CATEGORIES", 2)
    np.testing.assert_allclose(fitted_scores(views, training, settings), in_factors, atol=1e-3)


def test_a_child_learns_from_its_siblings_labels(views):
    labels = np.where(views[0].features.left[:, 0] > 0, 0, 2)
    labels[:2] = 1, 3
    flat = training_of(labels, 4)
    tree = replace(flat, tree=Tree(["a > x", "a > y", "b > x", "b > y"]))
    leads = [(fitted_scores(views, each) @ [0, 1, 0, -1])[labels == 0].mean() for each in (flat, tree)]
    assert leads[1] > leads[0] + 0.5


def test_labels_move_the_prior_toward_the_view_that_is_right_but_few_move_it_little():
    random, labels = np.random.default_rng(0), np.arange(300) % 3
    noise = random.standard_normal((2, 300, 3), np.float32)
    views = [
        view("a", Features(noise[0]), noise[0]),
        view("b", prior=noise[1] + 2 * np.eye(3, dtype=np.float32)[labels]),
    ]
    settings = Settings(prior_shares={"a": 1, "b": 1}, feature_shares={"a": 1})
    prior = prior_of(views, training_of(labels, 3), settings)

    def factors(n_labels):
        training = training_of(np.where(np.arange(300) < n_labels, labels, 3), 3)
        return first_guess(prior, training, range(3), settings, 1).prior.strengths / prior.strengths

    many, few = factors(300), factors(3)
    assert many[1] > 3 * many[0]
    assert few[1] < 1.5 * few[0]


def test_spreading_mends_a_noisy_guess_and_leaves_sizes_unequal():
    random, labels = np.random.default_rng(0), np.repeat([0, 1], [270, 30])
    points = unit(np.eye(8, dtype=np.float32)[labels] + 0.2 * random.standard_normal((300, 8), np.float32))
    first = 2 * np.eye(2, dtype=np.float32)[labels] + random.standard_normal((300, 2), np.float32)
    after = spread(
        first,
        training_of(0 * labels + 2, 2),
        labels < 0,
        Neighbourhood(points, neighbour_graph(points, 10)),
        Settings(),
    )
    assert (first.argmax(1) == labels).mean() < 0.95 < 0.99 < (after.argmax(1) == labels).mean()


def test_calibration_makes_confidence_match_accuracy():
    random = np.random.default_rng(0)
    truth = np.eye(4)[random.integers(0, 4, 1500)]
    scores = 9 * (truth + random.standard_normal(truth.shape))
    right = scores.argmax(1) == truth.argmax(1)
    factor = calibration.tested_factor(scores, right, 1.0, 1)
    assert softmax(factor * scores).max(1).mean() == pytest.approx(right.mean(), abs=0.01)


def test_a_threshold_falls_between_a_categorys_examples_and_the_rest():
    truth = np.tile(np.array([[1, 0], [0, 1]], np.float32), (300, 1))
    found = calibration.thresholds(2 * truth + [-3, -1], truth, np.ones(600))
    assert -3 < found[0] < -1 < found[1] < 1


def test_a_sample_merges_copies_and_keeps_rare_categories_from_a_huge_table():
    texts = [f"text {number}" for number in range(150_000)] + ["Text 0", "rare"]
    labels = Labels.of(["a"] * 120_000 + [None] * 30_000 + ["b", "c"], len(texts))
    sample = Sample.of(Strings.of(texts), labels, np.random.default_rng(0))
    assert sample.targets[sample.places[0]].tolist() == [0.5, 0.5, 0]
    assert sample.texts[sample.places[-1]] == "rare"
    assert (sample.weights == 0).sum() == 20_000
    assert 100_000 <= (sample.weights > 0).sum() <= 100_002


def test_a_common_category_is_learned_from_a_start_that_takes_it_for_rare():
    points = np.random.default_rng(0).standard_normal((2_000, 2)).astype(np.float32)
    targets, gram = (points[:, :1] > 0.8).astype(np.float32), points @ points.T / 20 + 1
    scores = np.full_like(targets, -3.4)
    minimise(gram.__matmul__, scores, targets, np.ones(len(points), np.float32), 0.001, 15, multi_label=True)
    assert ((scores > 0) == targets).mean() > 0.97
