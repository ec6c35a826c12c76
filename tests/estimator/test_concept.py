import csv
import os
import pickle
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sortal
from sortal import ConceptClassifier, limits
from sortal.errors import InputError, LimitError
from sortal.text.tokens import hash_words

EXAMPLES = Path(__file__).parents[2] / "examples"
TOPICS = {
    "animals": ["The dog chased a cat", "Cows and sheep graze", "A horse in the stable", "Lions hunt zebras"],
    "food": ["Bread with cheese", "She baked an apple pie", "Soup and salad for lunch", "Rice and beans"],
    "vehicles": ["The bus was late", "A truck hit a van", "He parked the car", "Trains and trams run daily"],
}
TEXTS = [text for texts in TOPICS.values() for text in texts]
LABELS = [topic for topic, texts in TOPICS.items() for _ in texts]
UNSEEN = ["two kittens", "spaghetti and sausages", "a red motorcycle"]


@pytest.fixture(scope="module")
def from_names():
    return ConceptClassifier(list(TOPICS)).fit(TEXTS)


@pytest.fixture(scope="module")
def tickets():
    with (EXAMPLES / "tickets.csv").open(encoding="utf-8", newline="") as stream:
        return [row["text"] for row in csv.DictReader(stream)]


def test_names_alone_sort_the_texts_and_words_never_seen(from_names):
    assert from_names.predict(TEXTS + UNSEEN).tolist() == LABELS + list(TOPICS)


def test_evidence_names_the_word_its_sense_and_a_broader_concept(from_names):
    (prediction,) = from_names.explain(["Ünë of the kittens"])
    strongest = prediction.evidence[0]
    assert (strongest.start, strongest.end, strongest.word) == (11, 18, "kittens")
    assert (strongest.concept, strongest.concept.id, strongest.broader) == ("kitten", "02122948-n", "young mammal")
    assert prediction.because.startswith("kittens (young mammal)")


def test_function_words_have_no_concept(from_names):
    (prediction,) = from_names.explain(["it is in a box"])
    assert [item.word for item in prediction.evidence if item.concept] == ["box"]


def test_phrases_and_short_tokens_have_their_own_concepts(from_names):
    (prediction,) = from_names.explain(["armed forces ate hot dogs with vitamin C, vitamin D and the EU"])
    concepts = {item.word: item.concept.id for item in prediction.evidence if item.concept}
    assert len({concepts[term] for term in ("armed forces", "hot dogs", "vitamin C", "vitamin D", "EU")}) == 5


def test_a_common_word_misspelt_counts_as_that_word(from_names):
    assert from_names.predict(["anmial", "vehcle"]).tolist() == ["animals", "vehicles"]


@pytest.mark.parametrize(
    ("texts", "sense"),
    [
        (
            ["My mouse stopped working", "Printer is offline", "Laptop will not boot", "The monitor flickers"],
            "03793489-n",
        ),
        (["The mouse and rat genomes", "Rodent liver tissue", "A mouse of this mammal species"], "02330245-n"),
    ],
)
def test_a_collection_settles_the_sense_of_its_words(texts, sense):
    (prediction,) = ConceptClassifier(["urgent", "routine"]).fit(texts).explain(["mouse"])
    assert [item.concept.id for item in prediction.evidence if item.concept] == [sense]


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pl.Series, lambda cells: pd.DataFrame({"a": cells})])
def test_texts_and_labels_may_be_any_column(column):
    model = ConceptClassifier().fit(column(TEXTS), column(LABELS))
    assert model.predict(column(UNSEEN)).tolist() == list(TOPICS)


def test_it_works_under_clone_in_a_pipeline_and_across_processes(from_names):
    pipeline = make_pipeline(FunctionTransformer(list), clone(from_names))
    assert cross_val_score(pipeline, TEXTS, LABELS, cv=2, n_jobs=2).mean() > 0.9
    assert np.array_equal(pickle.loads(pickle.dumps(from_names)).predict_proba(TEXTS), from_names.predict_proba(TEXTS))
    with pytest.raises(NotFittedError):
        clone(from_names).predict(TEXTS)


def test_columns_follow_classes_also_after_loading(tmp_path):
    model = ConceptClassifier().fit(["lions", "paintings", "wet clay"], ["zoo", "art", "mud"])
    model.save(tmp_path / "m.sortal")
    for each in model, sortal.load(tmp_path / "m.sortal"):
        assert each.classes_[each.predict_proba(["tigers", "sculpture"]).argmax(1)].tolist() == ["zoo", "art"]
        assert each.predict(["tigers", "sculpture"]).tolist() == ["zoo", "art"]


def test_labels_keep_their_type_and_blanks_are_unlabelled(tmp_path):
    labels = [7, None, float("nan"), "", 8, None, None, None, 9, None, None, None]
    ConceptClassifier().fit(TEXTS, labels).save(tmp_path / "m")
    predicted = sortal.load(tmp_path / "m").predict(["dog", "cheese", "bus"]).tolist()
    assert predicted == [7, 8, 9]
    assert set(map(type, predicted)) == {int}


def test_a_text_is_answered_with_every_label_in_view():
    texts = ["cheap fares", "late train", "lost bag", "rude staff", "bag"]
    model = ConceptClassifier()
    answers = model.fit_answer(texts, ["NA", "None", "01", "1", None])
    assert model.classes_[answers.category[-1]] == "01"


def test_blank_cells_are_empty_texts():
    predictions = ConceptClassifier(["drinks", "tools"]).fit_explain(["tea", None, float("nan")])
    assert [each.review for each in predictions[1:]] == ["empty text"] * 2
    assert predictions[0].category == "drinks"


def test_a_category_with_one_example_gets_a_column():
    texts = [f"{words} {number}" for words in ("see you at lunch", "win cash now") for number in range(6)]
    model = ConceptClassifier().fit([*texts, "the court's ruling"], ["ham"] * 6 + ["spam"] * 6 + ["legal"])
    assert model.predict_proba(["a lawsuit"]).shape == (1, 3)
    assert model.predict(["a lawsuit"])[0] == "legal"


def test_probabilities_stay_in_range_and_nothing_is_sure_of_nothing(from_names):
    assert from_names.predict_proba(["goal " * 5000]).sum() == pytest.approx(1)
    empty, gibberish = from_names.explain(["", "zxqv blorf"])
    assert (empty.review, gibberish.review) == ("empty text", "no known words")
    assert empty.confidence == gibberish.confidence == pytest.approx(1 / 3)


def test_descriptions_speak_for_codes_and_joined_names_are_split():
    categories = {"T2-BIL": "invoices and payments", "lateDelivery": None, "broken_item": None}
    model = ConceptClassifier(categories).fit(["a refund"])
    assert model.predict(["wrong bill", "delivered late", "it broke"]).tolist() == list(categories)


@pytest.mark.parametrize(
    ("categories", "texts", "labels", "advice"),
    [
        (None, TEXTS, None, "no categories"),
        (["food"], TEXTS, None, "only one category"),
        ("food, animals", TEXTS, None, "in a list"),
        (["food", "T2-BIL"], TEXTS, None, "'T2-BIL' has no known word"),
        (["food", 3], TEXTS, None, "3 has no known word"),
        (list(TOPICS), [], None, "no texts"),
        (list(TOPICS), ["", " ", None], None, "no texts"),
        (["Food", "animals"], TEXTS, LABELS, "'food' is nearly the category 'Food'"),
        (None, TEXTS[:2], [[0, 1], [1, 0]], "rows of 0 and 1"),
        (None, TEXTS, LABELS[1:], "12 texts but 11 labels"),
    ],
)
def test_what_cannot_be_learned_is_refused_with_advice(categories, texts, labels, advice):
    with pytest.raises(InputError, match=advice):
        ConceptClassifier(categories).fit(texts, labels)


def test_too_many_categories_are_refused():
    with pytest.raises(LimitError, match="not ids"):
        ConceptClassifier(range(limits.CATEGORIES + 1)).fit(TEXTS)


def test_the_catch_all_takes_non_answers_and_what_fits_nothing():
    stray = "Parliament passed the statute"
    model = ConceptClassifier(list(TOPICS), other="misc").fit([*TEXTS, stray])
    assert model.classes_[model.model_.answer([stray, "n/a", "-"]).category].tolist() == ["misc"] * 3
    assert model.predict(["dogs", "cheese", "trucks"]).tolist() == list(TOPICS)


def test_a_labelled_non_answer_is_an_answer():
    model = ConceptClassifier().fit(["nothing", "the price", "slow service"], ["content", "cost", "speed"])
    assert [(each.category, each.evidence != []) for each in model.explain(["Nothing."])] == [("content", True)]


def test_lists_of_labels_mean_multi_label():
    labels = [*([label] for label in LABELS), ["animals", "food"], ["animals", "vehicles"], [], [], None]
    texts = [*TEXTS, "The cat ate cheese", "A horse in a truck", "Prime numbers", "The tax code", "A goat"]
    model = ConceptClassifier().fit(texts, labels)
    assert model.predict(["The dog ate bread and cheese with the cat", "a bus", "tax on numbers"]) == [
        ["animals", "food"],
        ["vehicles"],
        [],
    ]
    assert model.explain(["a bus"])[0].categories == ["vehicles"]


def test_multi_label_guesses_may_be_none_of_them():
    labels = [["food"] if label == "food" else [] for label in LABELS]
    answers = ConceptClassifier().fit_answer([*TEXTS, *UNSEEN], [*labels, None, None, None])
    assert answers.chosen[-3:, 0].tolist() == [False, True, False]


def test_an_unlabelled_copy_of_a_labelled_text_gets_its_label():
    predictions = ConceptClassifier().fit_explain([*TEXTS, *["A cat on the roof"] * 2], [*LABELS, "legal", None])
    assert predictions[-1].category == "legal"


def test_score_takes_the_labels_that_fit_takes(from_names):
    assert from_names.score(UNSEEN, ["animals", None, "weather"]) == 0.5
    model = ConceptClassifier().fit(TEXTS, [[label] for label in LABELS])
    assert model.score(TEXTS[:2], [["animals"], ["animals", "food"]]) == 0.5


def test_a_concept_as_a_category_takes_everything_narrower():
    wordnet = sortal.Thesaurus.open("wordnet")
    categories = {"A": wordnet.lookup("bird")[0], "B": wordnet.lookup("musical instrument")[0]}
    model = ConceptClassifier(categories).fit(["something else"])
    assert model.predict(["a cassowary", "the ocarina"]).tolist() == ["A", "B"]


def test_a_model_outlives_its_thesaurus(tmp_path):
    glossary = tmp_path / "ours.csv"
    glossary.write_text("term,broader\nZorblat,truck\n")
    model = ConceptClassifier(list(TOPICS), thesaurus=["wordnet", glossary]).fit(TEXTS)
    model.save(tmp_path / "m")
    glossary.unlink()
    (prediction,) = sortal.load(tmp_path / "m").explain(["the zorblat"])
    assert (prediction.category, prediction.evidence[0].broader) == ("vehicles", "truck")
    assert [prediction] == model.explain(["the zorblat"])


def test_it_works_without_a_thesaurus():
    model = ConceptClassifier(list(TOPICS), thesaurus=None).fit(TEXTS)
    assert model.predict(["dogs", "dinner", "cars"]).tolist() == list(TOPICS)
    assert model.explain(["dogs"])[0].evidence[0].concept is None


def test_german_inflections_count_and_wordnet_stays_out():
    texts = ["Die Rechnungen sind falsch", "Der Rat zur Rechnung", "Die Pakete fehlen", "Mein Paket kam nie"]
    model = ConceptClassifier(language="de").fit(texts, ["Geld", "Geld", "Versand", "Versand"])
    assert model.predict(["des Paketes", "Rechnungsbetrag"]).tolist() == ["Versand", "Geld"]
    assert not any(item.concept for item in model.explain(["Der Rat"])[0].evidence)


def test_scripts_without_spaces_classify():
    texts = ["荷物が届きません", "荷物の配達が遅い", "請求書の金額が違う", "請求が二重です"]
    model = ConceptClassifier(language="ja").fit(texts, ["配送", "配送", "会計", "会計"])
    assert model.predict(["私の荷物はどこ", "この請求は何"]).tolist() == ["配送", "会計"]


def test_words_of_one_unlabelled_row_are_not_in_the_file(tmp_path):
    secrets = ["Wojciechowicz", "4929773310"]
    texts = [*TEXTS, f"Mr {secrets[0]} of account {secrets[1]} has a dog", "a qwertyfoo cat", "my qwertyfoo horse"]
    ConceptClassifier(list(TOPICS)).fit([*texts, texts[-3]]).save(tmp_path / "m")
    content = (tmp_path / "m").read_bytes()
    assert hash_words(["qwertyfoo"]).tobytes() in content
    assert b"qwertyfoo" not in content
    for secret in secrets:
        assert hash_words([secret]).tobytes() not in content
        assert secret.lower().encode() not in content.lower()


def test_row_order_and_threads_change_nothing(tickets):
    names = ["billing", "delivery", "returns"]
    order = np.random.default_rng(0).permutation(len(tickets))
    straight = ConceptClassifier(names, n_jobs=1).fit_answer(tickets)
    shuffled = ConceptClassifier(names, n_jobs=2).fit_answer([tickets[row] for row in order])
    assert np.array_equal(straight.category[order], shuffled.category)
    assert np.array_equal(straight.confidence[order], shuffled.confidence)


def test_the_hash_seed_changes_nothing(from_names):
    program = (
        f"import sortal; print(sortal.ConceptClassifier({list(TOPICS)}).fit({TEXTS}).predict_proba({UNSEEN}).tolist())"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "123"}
    printed = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, check=True).stdout
    assert printed.decode().strip() == str(from_names.predict_proba(UNSEEN).tolist())


def test_a_row_does_not_vouch_for_itself():
    texts = [*TEXTS, "qzxjvk"]
    model = ConceptClassifier()
    own = model.fit_explain(texts, [*LABELS, "food"])[-1]
    assert model.explain(["qzxjvk"])[0].confidence > own.confidence + 0.2


def test_a_wrong_label_is_kept_and_flagged():
    texts = [*TEXTS, "Dogs, cats and horses"]
    prediction = ConceptClassifier().fit_explain(texts, [*LABELS, "vehicles"])[-1]
    assert (prediction.category, prediction.review) == ("vehicles", "the label looks wrong: it reads like animals")


def test_signatures_do_not_decide():
    signed = [f"{text}\nKind regards, Cheese and Bread Bakery Ltd" for text in TEXTS[::2]]
    model = ConceptClassifier(list(TOPICS)).fit(signed + TEXTS[1::2])
    assert model.predict(signed).tolist() == LABELS[::2]


def test_nothing_is_downloaded(monkeypatch):
    def refuse(*_, **__):
        raise AssertionError("a socket was opened")

    monkeypatch.setattr(socket, "socket", refuse)
    assert ConceptClassifier(list(TOPICS)).fit(TEXTS).predict(UNSEEN).tolist() == list(TOPICS)
