import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

from sortal.theses.runner import Outcome, Trial, average, run_trials

CATEGORIES = ["a", "b", "c"]
RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("truth", "predicted"),
    [(RANDOM.choice(CATEGORIES, 50), RANDOM.choice(CATEGORIES[:2], 50)), RANDOM.random((2, 50, 3)) < 0.4],
    ids=["one category each", "several"],
)
def test_scores_agree_with_scikit_learn(truth, predicted):
    results = run_trials([Trial({}, lambda: Outcome(truth, predicted))], CATEGORIES)
    expected = precision_recall_fscore_support(truth, predicted, zero_division=0)[:3]
    assert pytest.approx(100 * np.array(expected)) == results["precision", "recall", "f1"].to_numpy().T
    assert results["micro_f1"][0] == pytest.approx(100 * f1_score(truth, predicted, average="micro"))
    assert results["accuracy"][0] == pytest.approx(100 * accuracy_score(truth, predicted))


def test_averages_have_the_standard_error_of_the_mean():
    trials = [
        Trial({"method": "half"}, lambda: Outcome(["a", "b"], ["a", "c"], {"size": 2})),
        Trial({"method": "all"}, lambda: Outcome(["a", "b"], ["a", "b"], {"size": 2})),
    ]
    means = average(run_trials(trials, ["a", "b"]), "f1", ["method", "size"])
    assert means.rows() == [("half", 2, 50, pytest.approx(50)), ("all", 2, 100, 0)]
