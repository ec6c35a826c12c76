import numpy as np
import pytest

from sortal import Category, Codebook, ConceptClassifier, LatentConceptClassifier
from sortal.errors import InputError
from sortal.evaluation.evaluation import Evaluation
from sortal.text.strings import Strings

FITS = []
TOPICS = {"fruit": "apple pear plum cherry", "tools": "hammer saw drill chisel", "birds": "owl wren crow gull"}


class Watched(LatentConceptClassifier):
    def fit(self, texts, labels=None):
        FITS.append(list(zip(texts, labels, strict=True)))
        return super().fit(texts, labels)


def made_up(count):
    labels = [list(TOPICS)[row % 3] for row in range(count)]
    return [f"{TOPICS[label].split()[row % 4]} ticket {row}" for row, label in enumerate(labels)], labels


def evaluate(texts, labels, first_test=None):
    FITS.clear()
    return Evaluation(Watched(thesaurus=None), Strings.of(texts), labels, first_test)


def test_each_labelled_text_is_tested_once_by_a_fit_that_saw_no_copy_of_it():
    texts, labels = made_up(60)
    texts, labels = [*texts, *(f" {text.upper()}" for text in texts), "plum"], [*labels, *labels, None]
    evaluation = evaluate(texts, labels)
    assert sorted(evaluation.outcome.rows) == list(range(120))
    for split, fit in zip(evaluation.splits, FITS, strict=True):
        assert not {texts[row].strip().lower() for row in split.tested} & {text.strip().lower() for text, _ in fit}
        assert ("plum", None) in fit
    assert evaluation.outcome.ours.accuracy.value == evaluation.outcome.baseline.accuracy.value == 1
    assert not evaluation.too_few_labels


def test_labels_that_are_noise_score_like_chance_even_with_copies():
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("abcdefgh"), 9)) for _ in range(120)]
    outcome = evaluate(texts * 3, random.choice(["heads", "tails"], 120).tolist() * 3).outcome
    assert max(outcome.ours.accuracy.value, outcome.baseline.accuracy.value) < 0.65


def test_a_test_tables_texts_labels_and_categories_reach_no_fit():
    texts, labels = made_up(45)
    evaluation = evaluate([*texts, texts[0], "a red lorry"], [*labels, labels[0], "vehicles"], first_test=30)
    evaluation.learning_curve()
    assert {text for fit in FITS for text, _ in fit} == set(texts[1:30])
    assert evaluation.outcome.ours.right.tolist() == [True] * 16 + [False]
    assert evaluation.notes() == ["Rows left out of training, being copies of test texts: 1."]


def test_testing_on_the_training_texts_is_refused():
    texts, labels = made_up(9)
    with pytest.raises(InputError, match="also a test text"):
        evaluate(texts * 2, labels * 2, first_test=9)


def test_a_categorys_only_example_is_kept_for_learning():
    texts, labels = made_up(12)
    evaluation = evaluate([*texts, "writ of summons", ""], [*labels, "T2", "fruit"])
    assert all(("writ of summons", "T2") in fit for fit in FITS)
    assert len(evaluation.outcome.rows) == 12
    assert len(evaluation.notes()) == 2
    assert "Too few labels" in evaluation.verdict()


def test_with_one_label_each_there_is_nothing_to_test():
    figures = evaluate(*made_up(3)).as_dict()
    assert (figures["too_few_labels"], figures["tested"], figures["accuracy"]) == (True, 0, None)


def test_the_learning_curve_runs_from_the_names_to_all_the_labels():
    evaluation = evaluate(*made_up(120))
    FITS.clear()
    curve = evaluation.learning_curve()
    assert [point.labels for point in curve] == [0, 15, 30, 60, 96]
    assert [sum(label is not None for _, label in fit) for fit in FITS] == [0, 0, 15, 15, 30, 30, 60, 60]
    assert curve[0].baseline.value < 0.5 < curve[-1].baseline.value


def test_each_level_of_a_tree_is_scored_and_a_label_may_name_only_a_parent():
    book = Codebook(
        [
            Category("Food", description="things to eat"),
            Category("apple", parent="Food", examples=["a crisp apple"], always=["cider"]),
            Category("Food > bread"),
            Category("Tools > hammer"),
        ]
    )
    said = ["apple", "bread", "hammer", "apple", "apple"]
    labels = ["Food > apple", "Food > bread", "Tools > hammer", "Food > bread", "Food"]
    estimator = ConceptClassifier(book, thesaurus=None, encoder=None, sentiment=True)
    texts = Strings.of(
        ["apple pie", "bread roll", "hammer head", *(f"the {word} {row}" for row, word in enumerate(said))]
    )
    evaluation = Evaluation(estimator, texts, [*labels[:3], *labels], first_test=3)
    figures = evaluation.as_dict()
    assert [(each["level"], each["tested"], each["accuracy"]) for each in figures["levels"]] == [
        (1, 5, 1),
        (2, 4, 0.75),
    ]
    assert figures["accuracy"] == 0.8 and "only a parent" in figures["notes"][0]
    assert evaluation.learning_curve()[0].labels == 0
