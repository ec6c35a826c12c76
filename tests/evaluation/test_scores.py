import numpy as np
import pytest
import scipy.sparse as sp
from scipy.stats import binomtest
from sklearn import metrics

from sortal.evaluation.scores import Scores, proportion
from sortal.matrices import one_hot
from sortal.model import Evidence
from sortal.reports.highlights import highlighted


def noisy(count, categories, accuracy, random):
    truth = random.integers(categories, size=count)
    return truth, np.where(random.random(count) < accuracy, truth, random.integers(categories, size=count))


def scores_of(truth, chosen, groups=None):
    width = max(truth.max(), chosen.max()) + 1
    return Scores.of(one_hot(truth, width), one_hot(chosen, width), np.arange(len(truth)) if groups is None else groups)


@pytest.mark.parametrize(("hits", "count"), [(0, 5), (7, 20), (30, 30)])
def test_a_proportion_has_wilsons_interval(hits, count):
    expected = binomtest(hits, count).proportion_ci(method="wilson")
    assert proportion(hits / count, count)[1:] == pytest.approx(tuple(expected), abs=1e-4)


def test_figures_agree_with_scikit_learn():
    truth, chosen = noisy(300, 6, 0.6, np.random.default_rng(0))
    scores = scores_of(truth, chosen)
    assert scores.accuracy.value == pytest.approx(metrics.accuracy_score(truth, chosen))
    assert scores.macro_f1.value == pytest.approx(metrics.f1_score(truth, chosen, average="macro"))
    ours = [(each.precision, each.recall, each.f1.value, each.texts) for each in scores.categories]
    assert np.allclose(ours, np.transpose(metrics.precision_recall_fscore_support(truth, chosen)))


def test_multi_label_figures_agree_with_scikit_learn():
    truth, flips = np.random.default_rng(0).random((2, 200, 4)) < [[[0.3]], [[0.1]]]
    scores = Scores.of(sp.csr_array(truth), sp.csr_array(truth ^ flips), np.arange(200))
    assert scores.accuracy.value == pytest.approx(metrics.accuracy_score(truth, truth ^ flips))
    assert scores.micro_f1.value == pytest.approx(metrics.f1_score(truth, truth ^ flips, average="micro"))
    assert scores.macro_f1.value == pytest.approx(metrics.f1_score(truth, truth ^ flips, average="macro"))


def test_intervals_usually_hold_the_true_figure():
    random = np.random.default_rng(0)
    samples = [scores_of(*noisy(80, 4, 0.6, random)) for _ in range(50)]
    for figure in (lambda each: each.macro_f1, lambda each: each.categories[0].f1):
        assert np.mean([figure(each).low <= 0.7 <= figure(each).high for each in samples]) >= 0.88


def test_a_few_right_answers_do_not_prove_perfection():
    assert scores_of(np.arange(10) % 2, np.arange(10) % 2).macro_f1.low < 0.75


def test_copies_add_no_certainty():
    truth, chosen = noisy(40, 3, 0.6, np.random.default_rng(0))
    once, often = scores_of(truth, chosen), scores_of(*(np.tile(each, 25) for each in (truth, chosen, np.arange(40))))
    assert once.accuracy == pytest.approx(often.accuracy)
    assert once.macro_f1 == pytest.approx(often.macro_f1)


def test_marks_never_overlap_and_leave_the_text_whole():
    text = "🙂 the late parcel came"
    terms = [("late parcel", 2.0), ("parcel", 1.5), ("came", -1.0), ("the", 0.01)]
    evidence = [Evidence(at := text.index(word), at + len(word), word, None, None, weight) for word, weight in terms]
    pieces = highlighted(text, evidence, 100)
    assert "".join(piece.text for piece in pieces) == text
    assert [piece[:2] for piece in pieces if piece.strength] == [("late parcel", 1), ("came", -0.5)]
    assert "".join(piece.text for piece in highlighted(text, evidence, 8)) == "🙂 the la …"
