"""What tables as people have them need: tone, templates, a catch-all, honest notes, and privacy."""

import csv
import logging
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import cross_val_predict

import sortal
from sortal import Category, Codebook, ConceptClassifier
from sortal.storage import load_arrays
from sortal.text.strings import Strings
from sortal.text.tokens import hash_words

with (Path(__file__).parents[2] / "examples/tickets.csv").open(encoding="utf-8", newline="") as stream:
    TICKETS = [row["text"] for row in csv.DictReader(stream)]
NAMES = ["billing", "delivery", "returns"]
TWO = ["My parcel never came", "You charged my card twice"]
PHRASES = {
    "billing": ["I was charged twice on my card", "the invoice shows the wrong amount"],
    "delivery": ["my parcel has not arrived yet", "the courier left the package outside"],
    "returns": ["I want to return these shoes", "please send me a return label"],
}


@pytest.fixture(scope="module")
def shop():
    return ConceptClassifier(NAMES).fit(TICKETS)


def sorted_as(model, texts, labels=None):
    answers = model.fit_answer(texts, labels)
    return model.classes_[answers.category].tolist()


def test_tone_and_negation_work_from_names():
    texts = ["Wonderful, I love it", "Not good at all", "It broke after a day", "Can't fault it"]
    assert sorted_as(ConceptClassifier(["positive", "negative"]), texts) == [
        "positive",
        "negative",
        "negative",
        "positive",
    ]


def test_kinds_of_message_work_from_names():
    texts = {"question": "How do I export my notes?", "bug": "It crashes on opening", "praise": "Best app ever"}
    assert sorted_as(ConceptClassifier(list(texts)), list(texts.values())) == list(texts)


def test_examples_teach_what_a_name_cannot():
    book = Codebook([Category("Q1", examples=["the lift is stuck"]), Category("Q2", "wages and bonuses")])
    assert sorted_as(ConceptClassifier(book), ["elevator broken", "my salary is late"]) == ["Q1", "Q2"]


def test_any_name_but_a_bare_code_is_usable():
    assert sorted_as(ConceptClassifier(["mpg", "comfort"]), ["40 miles to the gallon", "soft seats"]) == [
        "mpg",
        "comfort",
    ]
    assert sorted_as(ConceptClassifier(["yes", "no"]), ["Sure, absolutely", "Certainly not"]) == ["yes", "no"]


def test_french_needs_no_flag():
    texts = [
        "Mon paquet n'a toujours pas été livré chez moi",
        "Vous avez débité ma carte deux fois ce mois-ci",
        "Le livreur a laissé le paquet dehors sous la pluie",
        "Le montant de la facture est beaucoup trop élevé",
    ]
    model = ConceptClassifier(["facturation", "livraison"])
    assert sorted_as(model, texts) == ["livraison", "facturation"] * 2
    assert model.model_.language == "fr"


def test_any_object_with_encode_is_an_encoder():
    class ByLength:
        def encode(self, texts):
            return np.array([[len(text) > 9, len(text) <= 9] for text in texts], float)

    model = ConceptClassifier(encoder=ByLength()).fit(
        ["a cat", "a dog", "a cat on a mat", "a dog in a fog"], [1, 1, 2, 2]
    )
    (prediction,) = model.explain(["a dog and then a cat"])
    assert (prediction.category, prediction.evidence[0].word) == (2, "(whole text)")


@pytest.mark.parametrize("encoder", ["auto", None])
@pytest.mark.parametrize("template", ["Ticket {}: {}", "Order {} from Ann Lee\n{}"])
def test_an_ending_that_carries_the_message_is_no_signature(template, encoder):
    pairs = [(name, phrase) for name, phrases in PHRASES.items() for phrase in phrases] * 10
    texts = [template.format(number, phrase) for number, (_, phrase) in enumerate(pairs)]
    assert sorted_as(ConceptClassifier(NAMES, encoder=encoder), texts) == [name for name, _ in pairs]


@pytest.mark.parametrize("template", ["About the {}: {}", "{}. {}"])
def test_a_title_before_a_templated_message_does_not_make_it_a_signature(template):
    titles = [f"{colour} {thing}" for colour in ("Red", "Blue", "Green") for thing in ("sofa", "kettle", "lamp")]
    pairs = [(name, template.format(title, text)) for title in titles for name, own in PHRASES.items() for text in own]
    assert sorted_as(ConceptClassifier(NAMES), [text for _, text in pairs]) == [name for name, _ in pairs]


def test_one_label_does_not_claim_every_row():
    texts = ["Wrong invoice", "The delivery is late", "Courier lost it"]
    model = ConceptClassifier(NAMES[:2], encoder=None)
    assert sorted_as(model, texts, ["billing", None, None]) == ["billing", "delivery", "delivery"]


def test_the_catch_all_takes_a_topic_that_no_category_names():
    strays = [
        f"The {who} {did}"
        for who in ("striker", "goalkeeper", "referee", "coach")
        for did in ("was booed", "missed the match", "won the cup")
    ]
    answers = sorted_as(ConceptClassifier([*NAMES, "other"]), strays + TICKETS)
    assert answers[: len(strays)].count("other") >= 10
    assert answers[len(strays) :].count("other") <= 8


def test_unlike_anything_is_for_far_texts_and_low_confidence_has_its_own_note(shop):
    assert shop.explain(["The orchestra played Mozart"])[0].review == "unlike anything in these categories"
    names = [*NAMES, "refunds", "parcels", "payments", "invoices", "couriers", "exchanges", "shipping"]
    reviews = ConceptClassifier(names).fit_answer(TICKETS).review.tolist()
    assert reviews.count("low confidence") > 3 >= reviews.count("unlike anything in these categories")


def test_it_says_when_it_cannot_tell_the_categories_apart(shop):
    advice = ConceptClassifier(["north", "south", "east", "west", "centre"]).fit(TICKETS).model_.advice
    assert ("hard to tell apart" in advice, "examples" in advice, shop.model_.advice) == (True, True, "")


def test_evidence_adds_up_with_the_encoders_share_in_each_word(shop):
    texts = [*TICKETS[:9], "Zalando, Zalando!! 📦", "qzx"]
    for text, each in zip(texts, shop.explain(texts), strict=True):
        assert each.baseline + sum(item.weight for item in each.evidence) == pytest.approx(each.score, abs=1e-3)
        assert all(text[item.start : item.end] == item.word for item in each.evidence)


def test_because_quotes_a_negation_with_its_word(shop):
    assert "not delivered" in shop.explain(["It was not delivered"])[0].because


def test_a_sense_that_does_not_fit_is_not_shown():
    texts = ["The app crashes on iOS", "git push is rejected", "The courier lost my parcel"]
    predictions = ConceptClassifier(["mobile apps", "version control", "delivery"]).fit(texts).explain(texts)
    assert not any(sense in each.because for each in predictions for sense in ("person", "traveler"))
    assert [item.concept for each in predictions for item in each.evidence if item.word in ("iOS", "git")] == [None] * 2


def test_classify_and_predict_agree_on_unlabelled_rows():
    model, labels = ConceptClassifier(NAMES), ["billing", "delivery", "returns"] + [None] * (len(TICKETS) - 3)
    own, later = model.fit_answer(TICKETS, labels), clone(model).fit(TICKETS, labels).model_.answer(TICKETS)
    assert np.array_equal(own.category[3:], later.category[3:])
    assert np.array_equal(own.confidence[3:], later.confidence[3:])


def test_an_answer_does_not_depend_on_its_batch(shop):
    alone = np.vstack([shop.predict_proba([text]) for text in TICKETS[:5]])
    assert np.array_equal(alone, shop.predict_proba(TICKETS)[:5])


def test_in_a_large_job_the_table_answers_what_it_is_sure_of(monkeypatch, tmp_path, shop):
    monkeypatch.setattr("sortal.estimator.sample._LARGE_JOB", 5_000)
    monkeypatch.setattr("sortal.estimator.sample._LARGE_JOB_SAMPLE", 5_000)
    ConceptClassifier(NAMES).fit(TICKETS).save(tmp_path / "m")
    model = sortal.load(tmp_path / "m")
    scored = model.model_.scorer.with_terms(Strings.of(TICKETS))
    assert scored.first_column.any()
    assert not scored.first_column[scored.read].any()
    assert (model.predict(TICKETS) == shop.predict(TICKETS)).mean() > 0.85
    for each in model.explain(TICKETS):
        assert each.baseline + sum(item.weight for item in each.evidence) == pytest.approx(each.score, abs=1e-3)


def test_a_model_file_does_not_show_which_words_one_unlabelled_row_had(tmp_path):
    files = []
    for words in "methadone for my schizophrenia", "insulin for my diabetes":
        ConceptClassifier(NAMES[:2], encoder=None).fit([*TICKETS, f"The parcel held my {words}"]).save(tmp_path / "m")
        files.append(load_arrays(tmp_path / "m")[0])
    assert np.array_equal(*(np.sort(file["entries.key"]) for file in files))
    secret, same = (
        [file["entries.term"][file["entries.key"] == key][0] for key in hash_words(["methadone", "insulin"])]
        for file in files
    )
    assert secret == same
    changes = files[0]["norms"] / files[1]["norms"]
    np.testing.assert_allclose(changes[secret], np.median(changes), rtol=0.005)


def test_a_loaded_model_has_its_parameters_and_refits_the_same(tmp_path):
    texts = ["Mein Paket kam nie an", "Die Rechnung ist falsch", "Schönes Wetter heute"]
    described = {"Rechnung": "Zahlung, Karte", "Lieferung": "Paket"}
    model = ConceptClassifier(described, language="de", other="Rest", thesaurus=None, encoder=None, random_state=3)
    model.fit(texts).save(tmp_path / "m")
    loaded = sortal.load(tmp_path / "m")
    assert loaded.get_params() == model.get_params()
    assert np.array_equal(clone(loaded).fit(texts).predict_proba(texts), model.predict_proba(texts))


def test_loading_says_what_the_file_does_not_hold(tmp_path, caplog):
    book = Codebook([Category("billing", examples=["Mr Qwerty's invoice"]), "delivery"])
    ConceptClassifier(book, encoder=None).fit(TWO).save(tmp_path / "m")
    with caplog.at_level(logging.INFO, "sortal"):
        assert sortal.load(tmp_path / "m").categories.paths == book.paths
    assert "examples" in caplog.text
    assert b"Qwerty" not in (tmp_path / "m").read_bytes()


def test_a_model_file_holds_our_encoder(shop, tmp_path, monkeypatch):
    shop.save(tmp_path / "m")
    monkeypatch.setattr("sortal.vectors.defaults.ENGLISH", tmp_path / "gone")
    assert sortal.load(tmp_path / "m").explain(TWO) == shop.explain(TWO)


def test_it_works_under_scikit_learns_wrappers_that_recode_labels():
    texts, labels = pd.Series(TWO * 2 + ["lost parcel", "wrong bill"]), pd.Series(["delivery", "billing"] * 3)
    named, bare = ConceptClassifier(["delivery", "billing"], encoder=None), ConceptClassifier(encoder=None)
    assert cross_val_predict(named, texts, labels, cv=2, method="predict_proba").argmax(1).tolist() == [1, 0] * 3
    for voting in "soft", "hard":
        both = VotingClassifier([("a", named), ("b", bare)], voting=voting).fit(texts, labels)
        assert both.predict(TWO).tolist() == ["delivery", "billing"]


def test_x_and_y_are_keywords():
    model = ConceptClassifier(encoder=None).fit(X=TWO, y=["delivery", "billing"])
    assert model.predict(X=TWO).tolist() == model.classes_[model.predict_proba(X=TWO).argmax(1)].tolist()
    assert model.score(X=TWO, y=["delivery", "billing"]) == 1
