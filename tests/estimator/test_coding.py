"""Coding a survey: trees, several codes to an answer, sentiment and rules."""

import numpy as np
import pytest

import sortal
from sortal import Category, Codebook, ConceptClassifier
from sortal.errors import InputError
from sortal.inference.rules import Rules
from sortal.inference.tree import Tree
from sortal.text.clauses import Passages
from sortal.text.strings import Strings

TREE = ["Staff > Attitude", "Staff > Numbers", "Food > Taste", "Food > Price"]
VISITS = ["The nurse was rude", "Too few nurses on duty", "The soup was bland", "Lunch costs too much"]
ANSWERS = [
    "I like my team, but the pay is poor",
    "The salary is generous",
    "My colleagues are lovely. The office is freezing.",
    "The desks are cramped and noisy",
    "Mozart wrote forty symphonies",
]
RULES = Codebook(
    [
        Category("billing", always=["charge back", "mouse"]),
        Category("Post > Late", always=["overdue"]),
        Category("Post > Lost"),
        Category("Post", always=["courier"]),
    ]
)


@pytest.fixture(scope="module")
def survey():
    return ConceptClassifier(["pay", "team", "office"], multi_label=True, sentiment=True).fit(ANSWERS)


@pytest.fixture(scope="module")
def ruled(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "m"
    ConceptClassifier(RULES, encoder=None).fit(["The parcel is lost", "A wrong invoice"]).save(path)
    return sortal.load(path)


def test_a_prediction_in_a_tree_is_the_whole_path():
    book = Codebook([Category(path.split(" > ")[1], parent=path.split(" > ")[0]) for path in TREE])
    assert [each.category for each in ConceptClassifier(book).fit_explain(VISITS)] == TREE


def test_a_label_may_name_only_a_parent_or_only_a_child():
    model = ConceptClassifier(TREE)
    predictions = model.fit_explain([*VISITS, "The soup was served rudely"], [None, "Numbers", None, "Food", "Staff"])
    assert [each.category for each in predictions] == [*TREE, "Staff > Attitude"]
    assert model.classes_.tolist() == sorted(TREE)
    assert model.score(VISITS[:2], ["Staff", "Food"]) == 0.5


def test_an_answer_stops_at_the_parent_of_a_toss_up():
    tree = Tree(["a > x > 1", "a > x > 2", "a > y", "b"])
    probabilities = np.array([[0.8, 0.1, 0.05, 0.05], [0.45, 0.4, 0.1, 0.05], [0.3, 0.2, 0.45, 0.05], [0, 0, 0.4, 0.6]])
    levels, confidence = tree.sure_levels(probabilities, probabilities.argmax(1))
    assert levels.tolist() == [3, 2, 1, 1]
    np.testing.assert_allclose(confidence, [0.8, 0.85, 0.95, 0.6])


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("likes the team, dislikes the pay", ["likes the team", "dislikes the pay"]),
        ("Good but slow. Never again!", ["Good", "slow", "Never again!"]),
        ("It is, however, loud", []),
        ("clean, quiet and cheap", []),
        ("It cost £4.99 or 5,000 points", []),
        ("价格很高，服务很好", ["价格很高", "服务很好"]),
        ("", []),
    ],
)
def test_a_text_is_cut_into_clauses(text, clauses):
    assert Passages.of(Strings.of([text])).strings.tolist() == [text, *clauses]


def test_each_code_quotes_its_clause_and_has_its_sentiment(survey):
    (prediction,) = survey.explain(ANSWERS[:1])
    assert prediction.quotes == {"pay": "the pay is poor", "team": "I like my team"}
    assert prediction.because == 'pay: "the pay is poor"; team: "I like my team"'
    assert (prediction.sentiment, prediction.sentiments) == ("mixed", {"pay": "negative", "team": "positive"})
    assert survey.predict(ANSWERS[1:4]) == [["pay"], ["office", "team"], ["office"]]


def test_long_documents_are_scored_whole_and_still_quote_a_clause():
    filler = "Nobody said more than that on the day. " * 12
    texts = [f"{filler}The {subject} was discussed." for subject in ("salary", "canteen food", "wage", "lunch menu")]
    model = ConceptClassifier(encoder=None).fit(texts, [["pay"], ["food"], ["pay"], ["food"]])
    assert np.array_equal(model.model_.scores(texts), model.model_.scorer.scores(Strings.of(texts)))
    assert "salary" in model.explain(texts[:1])[0].quotes["pay"]


def test_confidence_is_the_chance_of_the_whole_set_and_evidence_adds_up(survey):
    chances = survey.predict_proba(ANSWERS[:4])
    for text, prediction, own in zip(ANSWERS, survey.explain(ANSWERS[:4]), chances, strict=False):
        assert prediction.confidence == pytest.approx(np.maximum(own, 1 - own).prod(), abs=1e-5)
        total = prediction.baseline + sum(item.weight for item in prediction.evidence)
        assert total == pytest.approx(prediction.score, abs=1e-3)
        assert all(text[item.start : item.end] == item.word for item in prediction.evidence)


def test_a_row_with_no_code_is_flagged(survey):
    (prediction,) = survey.explain(ANSWERS[4:])
    assert (prediction.categories, bool(prediction.review)) == ([], True)


def test_sentiment_is_saved_and_works_beside_words_alone(tmp_path):
    ConceptClassifier(["pay", "team"], encoder=None, sentiment=True).fit(ANSWERS).save(tmp_path / "m")
    predictions = sortal.load(tmp_path / "m").explain(["Great pay", "Awful team", "Pay day is the 25th", "n/a"])
    assert [each.sentiment for each in predictions] == ["positive", "negative", "neutral", None]
    assert predictions[0].sentiments == {"pay": "positive"}


@pytest.mark.parametrize("words", ["CHARGED BACK", "charge-backs", "two mice"])
def test_a_rule_holds_in_any_case_and_inflection(ruled, words):
    text = f"The parcel is lost, late and missing: {words}"
    (prediction,) = ruled.explain([text])
    assert (prediction.category, prediction.review, ruled.predict([text])[0]) == ("billing", "", "billing")
    assert prediction.because.startswith('rule "')
    assert prediction.confidence > 0.999
    assert prediction.baseline + sum(item.weight for item in prediction.evidence) == pytest.approx(
        prediction.score, abs=1e-3
    )


def test_a_rule_does_not_run_over_a_full_stop(ruled):
    assert not ruled.explain(["Lost in your charge. Back then it was fine"])[0].because.startswith("rule")


def test_a_parents_rule_leaves_the_child_to_the_model_or_to_a_narrower_rule(ruled):
    predictions = ruled.explain(["The courier lost the invoice", "The courier lost it, it is overdue"])
    assert [(each.category, each.review) for each in predictions] == [("Post > Lost", ""), ("Post > Late", "")]


def test_a_clash_of_rules_is_flagged(ruled):
    (prediction,) = ruled.explain(["An overdue charge back on the invoice"])
    assert prediction.review == "the rules for billing and Post > Late clash"


def test_a_label_wins_over_a_rule_and_ruled_rows_teach():
    book = Codebook([Category("A", always=["urgent"]), Category("B", always=["routine"])])
    model = ConceptClassifier(book, encoder=None)
    predictions = model.fit_explain(["urgent: zebra", "routine: teapot", "urgent: kettle"], [None, None, "B"])
    assert [each.category for each in predictions] == ["A", "B", "B"]
    assert model.predict(["a zebra", "a teapot"]).tolist() == ["A", "B"]


def test_rules_add_to_several_codes():
    (prediction,) = ConceptClassifier(RULES, multi_label=True, encoder=None).fit_explain(["Overdue. I charged back."])
    assert {"billing", "Post > Late"} <= set(prediction.categories)
    assert (prediction.quotes["billing"], 'rule "charge back"' in prediction.because) == ("I charged back.", True)


def test_a_rule_needs_a_word():
    with pytest.raises(InputError, match="no word to look for"):
        ConceptClassifier([Category("a b c", always=["..."]), "other"], encoder=None).fit(["text"])


@pytest.mark.parametrize("multi_label", [False, True])
def test_a_table_labelled_only_with_parents_is_split_among_their_children(multi_label):
    model = ConceptClassifier(TREE, multi_label=multi_label).fit(VISITS, ["Staff", "Staff", "Food", "Food"])
    assert ([each.category for each in model.explain(VISITS)], model.model_.advice) == (TREE, "")


def test_a_rule_picks_the_child_under_a_parents_label_and_outlasts_a_least_confidence():
    model = ConceptClassifier(RULES, encoder=None)
    answers = model.fit_answer(["Lost, and overdue", "An overdue charge back"], ["Post", None], min_confidence=0.9)
    assert (model.classes_[answers.category[0]], answers.category[1] >= 0) == ("Post > Late", True)


@pytest.mark.parametrize(
    ("phrase", "language", "found", "passed_over"),
    [
        ("IT", "en", "Ask IT", "I like it"),
        ("C++", "en", "It is in c++ now", "Vitamin C helps"),
        ("colis perdu", "fr", "Mes colis perdus", "Mon colis"),
        ("prélèvement", "fr", "PRELEVEMENTS", "prêt"),
    ],
)
def test_a_rule_finds_its_forms_and_no_look_alikes(phrase, language, found, passed_over):
    assert Rules([phrase], [[0]], language, {}).find(Strings.of([passed_over, found])).texts.tolist() == [1]


def test_one_category_can_be_a_code_from_its_name_alone():
    assert ConceptClassifier(["pay"], multi_label=True).fit(ANSWERS).predict(ANSWERS[1::3]) == [["pay"], []]
