import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression

from sortal.estimator.calibration import mixing_weights, sharpness, thresholds
from sortal.estimator.labels import Labels
from sortal.estimator.regression import regress
from sortal.estimator.sample import Sample
from sortal.inference.links import sigmoid, softmax
from sortal.matrices import times
from sortal.text.strings import Strings
from sortal.views.design import Design


def sparse(random, *shape):
    return sp.random_array(shape, density=0.2, format="csr", dtype=np.float32, rng=random)


@pytest.fixture
def design():
    random = np.random.default_rng(0)
    parts = (
        random.standard_normal((60, 3), np.float32),
        sparse(random, 60, 9),
        sparse(random, 9, 5),
        sparse(random, 60, 4),
    )
    return Design(*parts, np.arange(12))


def whole(design):
    return np.hstack([design.dense, (design.counts @ design.term_features).toarray(), design.pairs.toarray()])


def test_sparse_products_agree_with_scipy():
    random = np.random.default_rng(0)
    rows, dense = sparse(random, 30, 30), random.standard_normal((30, 7), np.float32)
    np.testing.assert_allclose(times(rows, dense), rows @ dense, atol=1e-5)
    np.testing.assert_allclose(times(rows, dense, transposed=True), rows.T @ dense, atol=1e-5)


def test_a_part_of_a_design_keeps_its_values(design):
    part = design.take(np.array([3, 5]))
    assert len(part.columns) < len(design.columns)
    np.testing.assert_allclose(whole(part), whole(design)[[3, 5]][:, part.columns])


@pytest.mark.parametrize("separately", [False, True])
def test_regression_agrees_with_scikit_learn(design, separately):
    labels, matrix = np.arange(60) % 3, whole(design)
    targets = np.eye(3, dtype=np.float32)[labels]
    linear = regress(
        design, np.ones(12, np.float32), targets, np.ones(60), penalty=0.5, steps=60, separately=separately
    )
    peer = LogisticRegression(C=2, fit_intercept=False, tol=1e-8, max_iter=1000)
    centred = matrix - matrix.mean(0)
    if separately:
        ours, expected = (
            sigmoid(linear.scores(design))[:, 1],
            peer.fit(centred, labels == 1).predict_proba(centred)[:, 1],
        )
    else:
        ours, expected = softmax(linear.scores(design)), peer.fit(centred, labels).predict_proba(centred)
    np.testing.assert_allclose(ours, expected, atol=2e-3)


def test_writing_out_the_gram_matrix_changes_no_score(design, monkeypatch):
    def scores():
        targets = np.eye(25, dtype=np.float32)[np.arange(60) % 25]
        return regress(design, np.ones(12, np.float32), targets, np.ones(60), penalty=0.5, steps=20).scores(design)

    in_factors = scores()
    monkeypatch.setattr("sortal.estimator.regression._MANY_CATEGORIES", 2)
    np.testing.assert_allclose(scores(), in_factors, atol=1e-3)


def test_labels_move_the_mix_toward_the_opinion_that_is_right_but_few_move_it_little():
    random = np.random.default_rng(0)
    truth = np.eye(3, dtype=np.float32)[np.arange(300) % 3]
    opinions = random.standard_normal((2, 300, 3), np.float32) + [[[0]], [[2]]] * truth
    many, few = (mixing_weights(opinions[:, :n], truth[:n], np.array([1.0, 0.0]), 10) for n in (300, 3))
    assert many[1] > 3 * many[0]
    assert few[0] > few[1]


def test_sharpness_makes_confidence_match_accuracy():
    random = np.random.default_rng(0)
    truth = np.eye(4)[random.integers(0, 4, 1500)]
    scores = 9 * (truth + random.standard_normal(truth.shape))
    accuracy = (scores.argmax(1) == truth.argmax(1)).mean()
    assert softmax(sharpness(scores, truth, 1.0, 1) * scores).max(1).mean() == pytest.approx(accuracy, abs=0.01)


def test_a_threshold_falls_between_a_categorys_examples_and_the_rest():
    truth = np.tile(np.array([[1, 0], [0, 1]], np.float32), (300, 1))
    found = thresholds(2 * truth + [-3, -1], truth, np.ones(600))
    assert -3 < found[0] < -1 < found[1] < 1


def test_a_sample_merges_copies_and_keeps_rare_categories_from_a_huge_table():
    texts = [f"text {number}" for number in range(150_000)] + ["Text 0", "rare"]
    labels = Labels.of(["a"] * 120_000 + [None] * 30_000 + ["b", "c"], len(texts))
    sample = Sample.of(Strings.of(texts), labels, np.random.default_rng(0))
    assert sample.targets[sample.places[0]].tolist() == [0.5, 0.5, 0]
    assert sample.texts[sample.places[-1]] == "rare"
    assert (~sample.known).sum() == 20_000
    assert 100_000 <= sample.known.sum() <= 100_002
