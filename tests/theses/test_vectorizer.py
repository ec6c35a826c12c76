import gzip
import pickle

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sortal import ConceptVectorizer
from sortal.errors import InputError
from sortal.text.languages import function_words, stem_words
from sortal.theses.koirala.hierarchy import Hierarchy
from sortal.theses.koirala.representations import REPRESENTATIONS

TEXTS = ["The dog chased two cats.", "A cat and her kittens", "The truck hit a car!", "Cars, trucks and 3 buses"]


def features(text, *arguments, **options):
    """One text's counts, by feature name without the concept's id."""
    vectorizer = ConceptVectorizer(*arguments, **{"weighting": "count", **options})
    values = vectorizer.fit_transform([text]).toarray()[0]
    return {name.partition(" (")[0]: value for name, value in zip(vectorizer.vocabulary_, values, strict=True)}


def test_raw_words_lose_function_words_numbers_and_punctuation():
    assert features("The Dogs, the dogs and 1,250.5 % of a dog's $ CAFÉ!", "raw") == {"dogs": 2, "dog": 1, "café": 1}


def test_stems_are_porters():
    assert features("generously acquiring acquired ied", "stems") == {"gener": 1, "acquir": 2, "i": 1}


def test_all_of_porters_vocabulary_gets_his_stems(shared):
    words, stems = (
        gzip.decompress((shared / f"data/porter/{name}.txt.gz").read_bytes()).decode().splitlines()
        for name in ("voc", "output")
    )
    # His stem of "s" is the empty string, which cannot name a feature.
    assert stem_words(words, "porter") == [stem or word for word, stem in zip(words, stems, strict=True)]
    pairs = [
        pair for pair in zip(words, stems, strict=True) if pair[0].isalpha() and pair[0] not in function_words("en")
    ]
    vectorizer = ConceptVectorizer("stems", max_features=None)
    table = vectorizer.fit_transform([word for word, _ in pairs])
    assert vectorizer.get_feature_names_out()[table.indices].tolist() == [stem for _, stem in pairs]


def test_words_meet_at_their_ancestor_and_shallow_or_unknown_ones_stay():
    assert features("dog carnivores mice entity zxqv", depth=6) == {"animal": 3, "entity": 1, "zxqv": 1}
    assert features("dog truck", depth=0) == {"entity": 2}


def test_depth_follows_the_longest_path():
    # A dog is a domestic animal, at depth 7, but the path through the canines is longer.
    assert features("dog", depth=7) == {"chordate": 1}


def test_a_concepts_feature_has_its_name_and_id():
    assert ConceptVectorizer(depth=6).fit(["dog"]).get_feature_names_out().tolist() == ["animal (00015388-n)"]


def test_density_counts_each_ancestor_within_the_height_once():
    assert features("dog wolf", height=1) == {"canine": 2, "dog": 1, "wolf": 1, "domestic animal": 1}
    assert features("dog", height=1000)["animal"] == 1
    assert set(features("restrain", height=1000).values()) == {1}
    assert {"physicist", "national capital"} <= set(features("Einstein visited Paris", height=1))


def test_a_phrase_takes_the_place_of_its_words():
    assert features("armed forces, vitamin C", height=0) == {"military": 1, "vitamin C": 1}


def test_function_words_and_single_letters_are_no_concepts():
    assert features("it is in a box x", height=0) == {"box": 1, "x": 1}
    assert features("ate", "combined", height=0) == {"at": 1}


def test_combined_looks_up_the_stem_and_union_keeps_both():
    assert features("dogs ponies", "combined", depth=6) == {"animal": 1, "poni": 1}
    assert features("dogs ponies zxqv", "union", depth=6) == {"animal": 2, "dog": 1, "poni": 1, "zxqv": 1}


def test_senses_depend_on_the_context():
    vectorizer = ConceptVectorizer("senses")
    texts = ["He deposited money and cashed a check at the bank", "They fished from the muddy bank of the river"]
    used = vectorizer.fit_transform(texts).toarray() > 0
    money, river = (set(vectorizer.get_feature_names_out()[row]) for row in used)
    assert "depository financial institution (08420278-n)" in money - river
    assert "bank (09213565-n)" in river - money


@pytest.mark.parametrize(
    ("weighting", "expected"),
    [
        ("proportion", [2 / 4, 1 / 4]),
        ("count", [2, 1]),
        ("binary", [1, 1]),
        ("tfidf", np.array([2 * np.log(3 / 2), np.log(3)]) / np.hypot(2 * np.log(3 / 2), np.log(3))),
    ],
)
def test_weightings(weighting, expected):
    vectorizer = ConceptVectorizer("raw", weighting=weighting).fit(["tea tea tea cake", "tea"])
    assert vectorizer.transform(["the tea, the cake, tea and unseen"]).toarray()[0] == pytest.approx(expected)


@pytest.mark.parametrize("labels", [["a", "a", "b", "b", None], [["a"], ["a", "c"], ["b"], ["b"], []]])
def test_mutual_information_chooses_what_tells_the_labels_apart(labels):
    texts = ["tea noise noise", "tea", "noise noise", "cake", "cake cake"]
    vectorizer = ConceptVectorizer("raw", max_features=1, selection="mutual_information")
    assert list(vectorizer.fit(texts, labels).vocabulary_) == ["tea"]


@pytest.mark.parametrize("representation", REPRESENTATIONS)
def test_it_works_in_a_pipeline_and_after_pickling(representation):
    pipeline = clone(make_pipeline(ConceptVectorizer(representation), LinearSVC(C=100)))
    pipeline = pickle.loads(pickle.dumps(pipeline.fit(pl.Series(TEXTS), [0, 0, 1, 1])))
    assert pipeline.predict(TEXTS).tolist() == [0, 0, 1, 1]
    vectorizer = pipeline[0]
    assert (vectorizer.transform(TEXTS) != clone(vectorizer).fit_transform(TEXTS)).nnz == 0
    assert (vectorizer.transform(TEXTS[2:3]) != vectorizer.transform(TEXTS)[2]).nnz == 0
    assert vectorizer.transform([None, float("nan"), ""]).nnz == 0
    assert vectorizer.transform([]).shape == (0, len(vectorizer.vocabulary_))


def test_a_users_thesaurus_in_another_language(tmp_path, caplog):
    path = tmp_path / "obst.ttl"
    path.write_text(
        """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <urn:obst:> .
        :1 a skos:Concept; skos:prefLabel "Obst"@de .
        :2 a skos:Concept; skos:prefLabel "Steinobst"@de; skos:broader :1 .
        :3 a skos:Concept; skos:prefLabel "Pflaume"@de; skos:broader :2 .
        :4 a skos:Concept; skos:prefLabel "saure Kirsche"@de; skos:broader :2 ."""
    )
    text, options = "Die Pflaumen und die sauren Kirschen, Häuser", {"thesaurus": path, "language": "de"}
    assert features(text, depth=1, **options) == {"Steinobst": 2, "häuser": 1}
    assert "haus" in features(text, "stems", language="de")
    features(text, **options)
    assert "goes down to depth 2" in caplog.text


def test_cycles_neither_hang_nor_cut_a_concept_off_its_root():
    links = [(1, 0), (1, 2), (2, 1), (3, 2), (4, 5), (5, 4), (6, 6)]
    hierarchy = Hierarchy(csr_array((np.ones(len(links)), np.transpose(links)), shape=(7, 7)))
    assert hierarchy.depths.tolist() == [0, 1, 2, 3, 0, 0, 0]
    assert hierarchy.within(np.array([3, 4]), 99).toarray().sum(axis=1).tolist() == [4, 2]


@pytest.mark.parametrize(
    ("options", "texts", "message"),
    [
        ({"representation": "stem"}, TEXTS, "Unknown representation 'stem'. Choose from: raw, stems"),
        ({"depth": -1}, TEXTS, "depth is -1"),
        ({"depth": None}, TEXTS, "depth is None"),
        ({"max_features": 0.5}, TEXTS, "max_features is 0.5"),
        ({"thesaurus": None}, TEXTS, "needs a thesaurus"),
        ({"selection": "mutual_information"}, TEXTS, "needs labelled texts"),
        ({}, "one text", "Put it in a list"),
        ({}, ["the 12", ""], "no features"),
        ({}, [], "no features"),
    ],
)
def test_mistakes_are_named(options, texts, message):
    with pytest.raises(InputError, match=message):
        ConceptVectorizer(**options).fit(texts)
