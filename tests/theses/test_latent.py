from itertools import pairwise

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import sortal
from sortal import LatentConceptClassifier
from sortal.errors import InputError
from sortal.theses.ifrim.em import Problem, Tables

TEXTS = [
    "The banks lend money and pay interest on each loan",
    "A bank deposit, a cheque and some cash",
    "Interest rates on credit and mortgages",
    "The farmer grows wheat and barley",
    "A harvest of corn, wheat and oats",
    "They plant grain and plough the fields with a zetor",
]
LABELS = ["money"] * 3 + ["crops"] * 3


@pytest.fixture(scope="module")
def model():
    return LatentConceptClassifier().fit(TEXTS, LABELS)


def test_one_step_of_em_worked_out_on_paper():
    # Feature 0 has concept 0 only, feature 1 has both, and feature 2 has concept 1 only.
    tables = Tables(sp.csr_array([[1 / 2, 0], [1 / 2, 1 / 4], [0, 3 / 4]]), np.array([[3 / 4, 1 / 4], [1 / 4, 3 / 4]]))
    prior = Tables(tables.with_features(np.ones(4)), np.ones((2, 2)))
    # P(f|t) is 6/16, 7/16, 3/16 for topic 0, and 2/16, 5/16, 9/16 for topic 1.
    # So the unlabelled text, feature 0 alone, is 3/4 in topic 0; at a weight of 4 it makes n(0, t) = 4, 1.
    counts, unlabelled = np.array([[1, 0], [7, 5], [0, 2]]), sp.csr_array([[1.0, 0, 0]])
    # P(c=0|f=1,t) is 6/7 and 2/5, so feature 1 gives concept 0 the counts 6, 2 and concept 1 the counts 1, 3.
    stepped = Problem(counts, np.log([1 / 2, 1 / 2]), prior, unlabelled, 4).step(tables)
    np.testing.assert_allclose(stepped.features.toarray(), [[6 / 15, 0], [9 / 15, 5 / 8], [0, 3 / 8]], rtol=1e-6)
    np.testing.assert_allclose(stepped.concepts, [[11 / 13, 4 / 10], [2 / 13, 6 / 10]], rtol=1e-6)


@given(st.integers(0, 10_000), st.sampled_from([0.0, 0.3, 1.0]))
def test_the_objective_never_falls(seed, discount):
    random = np.random.default_rng(seed)
    senses = sp.csr_array(np.eye(6) + (random.random((6, 6)) < 0.3))
    tables, prior = (Tables(senses * random.uniform(0.1, 1, (6, 6)), random.uniform(0.1, 1, (6, 3))) for _ in range(2))
    tables, prior = (Tables(sp.csr_array(each.features), each.concepts) for each in (tables, prior))
    unlabelled = sp.csr_array(random.poisson(1.0, (5, 6)))
    problem = Problem(random.poisson(3, (6, 3)), np.log([0.5, 0.3, 0.2]), prior, unlabelled, discount)
    tables, objectives = tables.normalised(), []
    for _ in range(12):
        objectives.append(problem.objective(tables))
        tables = problem.step(tables)
    assert all(later >= earlier - 1e-9 for earlier, later in pairwise(objectives))
    assert objectives[-1] > objectives[0]


def test_probabilities_follow_from_the_tables(model):
    emissions = model.feature_given_concept_ @ model.concept_given_topic_
    np.testing.assert_allclose(emissions.sum(axis=0), 1)
    odds = emissions[model.features_.index("wheat")] ** 2 * emissions[model.features_.index("cash")]
    np.testing.assert_allclose(model.predict_proba(["wheat, wheat and cash"])[0], odds / odds.sum(), rtol=1e-3)
    assert model.objectives_[0] < model.objectives_[-1]


def test_only_the_features_own_senses_are_concepts(model):
    column = model.feature_given_concept_[[model.features_.index("wheat")]].indices
    assert {model.concepts_[at] for at in column} == set(sortal.Thesaurus.open().lookup("wheat"))
    assert model.top_words("zetor") == [("zetor", 1.0)]


def test_it_shows_what_it_learned(model):
    concept, _ = model.top_concepts(3)["crops"][0]
    assert concept.name == "wheat"
    assert model.top_words(concept.id)[0][0] == "wheat"
    with pytest.raises(InputError, match="No feature"):
        model.top_words("02084071-n")


def test_explanations_add_up_and_name_the_sense_of_the_texts(model):
    (prediction,) = model.explain(["Banking and interest rates"])
    assert prediction.category == "money"
    assert {each.word for each in prediction.evidence} == {"Banking", "interest", "rates", "interest rates"}
    assert prediction.baseline + sum(each.weight for each in prediction.evidence) == pytest.approx(prediction.score)
    assert model.explain(["bank"])[0].evidence[0].concept.id == "08420278-n"
    assert [each.review for each in model.explain(["", "zxqv blorf"])] == ["empty text", "no known words"]


def test_concepts_place_words_that_only_unlabelled_texts_have():
    texts, labels = [*TEXTS, "rye", "rye", "dividend", "dividend"], LABELS + [None] * 4
    assert LatentConceptClassifier().fit(texts, labels).predict(["rye", "dividend"]).tolist() == ["crops", "money"]


def test_unlabelled_texts_teach_the_words_that_they_keep_company_with():
    texts = [*TEXTS, *["wheat blorf", "loan zxqv"] * 3, "wheat Smithsonovich"]
    model = LatentConceptClassifier(thesaurus=None).fit(texts, LABELS + [None] * 7)
    assert model.predict(["blorf", "zxqv"]).tolist() == ["crops", "money"]
    assert "smithsonovich" not in model.features_


def test_tags_tell_a_verb_from_a_noun(tmp_path):
    texts = ["They desert the army", "We desert the ship", "Sand in the desert", "A camel in the desert"]
    model = LatentConceptClassifier(pos=True).fit(texts, [1, 1, 2, 2])
    assert {"desert/v", "desert/n"} <= set(model.features_)
    model.save(tmp_path / "tagged.sortal")
    assert sortal.load(tmp_path / "tagged.sortal").predict(["They deserted us", "in the deserts"]).tolist() == [1, 2]


def test_a_saved_model_answers_the_same(model, tmp_path):
    model.save(tmp_path / "latent.sortal")
    loaded = sortal.load(tmp_path / "latent.sortal")
    assert loaded.explain(TEXTS) == model.explain(TEXTS)
    with pytest.raises(InputError, match="not the latent tables"):
        loaded.top_concepts()


@pytest.mark.parametrize(
    "options", [{"init": "random"}, {"selection": "frequency"}, {"n_features": None}, {"n_features": 12}]
)
def test_options_work_under_clone_and_in_a_pipeline(options):
    first, second = (make_pipeline(clone(LatentConceptClassifier(**options))).fit(TEXTS, LABELS) for _ in range(2))
    assert first.predict(["wheat", "interest"]).tolist() == ["crops", "money"]
    assert len(first[0].features_) <= (options.get("n_features") or 500)
    np.testing.assert_array_equal(first.predict_proba(TEXTS), second.predict_proba(TEXTS))


def test_similarity_knows_the_topics_before_any_round_of_em():
    assert LatentConceptClassifier(max_iter=0).fit(TEXTS, LABELS).predict(TEXTS).tolist() == LABELS


def test_synonyms_in_a_users_thesaurus_share_a_concept(tmp_path):
    glossary = tmp_path / "glossary.csv"
    glossary.write_text("term,synonyms\nHerzinfarkt,akuter Myokardinfarkt\n", encoding="utf-8")
    texts = ["Herzinfarkt", "nach akutem Myokardinfarkt", "gebrochenes Bein"]
    model = LatentConceptClassifier(thesaurus=glossary, language="de").fit(texts, ["Herz", "Herz", "Knochen"])
    assert {word for word, _ in model.top_words(model.concepts_[0])} == {"herzinfarkt", "akuter myokardinfarkt"}


def test_a_category_with_no_text_learns_from_its_description():
    model = LatentConceptClassifier(categories={"pets": "dogs and cats"}).fit(TEXTS, LABELS)
    assert model.predict(["a dog"]).tolist() == ["pets"]


def test_rows_are_judged_without_their_own_labels():
    texts = [*TEXTS * 2, "wheat harvest, wheat, barley, corn and oats", "a lawyer", "barley", ""]
    answers = LatentConceptClassifier().fit_explain(texts, [*LABELS * 2, "money", "legal", None, None])
    assert answers[-4].review == "the label looks wrong: it reads like crops"
    assert (answers[-3].category, answers[-3].review, answers[-2].category) == ("legal", "", "crops")


@pytest.mark.parametrize(
    ("options", "labels", "message"),
    [
        ({"init": "zeros"}, LABELS, "similarity, random"),
        ({"n_features": 0}, LABELS, "n_features is 0"),
        ({"max_iter": -1}, LABELS, "max_iter is -1"),
        ({"pos": True, "language": "de"}, LABELS, "only English"),
        ({"categories": ["12"]}, LABELS, "'12' has no word"),
        ({}, [[label] for label in LABELS], "one category"),
    ],
)
def test_mistakes_are_named(options, labels, message):
    with pytest.raises(InputError, match=message):
        LatentConceptClassifier(**options).fit(TEXTS, labels)
