import math
from collections import Counter

import numpy as np
import pytest

from sortal import Thesaurus, disambiguate, disambiguate_tokens
from sortal.errors import InputError
from sortal.senses import Disambiguator, disambiguation
from sortal.senses.contexts import SenseContexts
from sortal.senses.walks import NARROW, WIDE, mention_vectors
from sortal.storage import read_only
from sortal.text.languages import function_words, stem_words
from sortal.text.tokens import number_distinct, split_words

LENDER, SHORE = "08420278-n", "09213565-n"


def meanings(text, *arguments, **options):
    return {text[each.start : each.end]: each.concept.id for each in disambiguate(text, *arguments, **options)}


@pytest.mark.parametrize(
    ("text", "word", "id"),
    [
        ("He cashed a check at the bank", "bank", LENDER),
        ("They pulled the canoe up on the bank", "bank", SHORE),
        ("The keyboard and the mouse of my computer", "mouse", "03793489-n"),
        ("The cat chased the mouse", "mouse", "02330245-n"),
        ("dog", "dog", "02084071-n"),
        ("a gigantic wave", "gigantic", "01386538-a"),
    ],
)
def test_context_chooses_the_sense(text, word, id):
    assert meanings(text)[word] == id


def test_the_part_of_speech_narrows_the_senses():
    assert meanings("Did he cross the desert?")["desert"].endswith("n")
    assert meanings("Did he desert the army?")["desert"].endswith("v")
    assert meanings("the desert", tagger=lambda words: ["VERB"] * len(words))["desert"].endswith("v")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("it is in a box", ["box"]),
        ("armed forces ate hot dogs", ["armed forces", "ate", "hot dogs"]),
        ("vitamin C, vitamin D, EU", ["vitamin C", "vitamin D", "EU"]),
        ("the US told us", ["US", "told"]),
        ("the check in the mail", ["check", "mail"]),
        ("😀 naïveté… किताब dogs", ["dogs"]),
        ("zxqv 12 bankzz", []),
        ("", []),
    ],
)
def test_spans_are_content_words_and_whole_phrases(text, found):
    assert list(meanings(text)) == found


@pytest.mark.parametrize("method", ["default", "thesis"])
def test_any_thesaurus_in_any_language(german_file, method):
    def found(text):
        return meanings(text, german_file, language="de", method=method)

    assert found("Die Banken im Park sind aus Holz") == {"Banken": "toy:seat"}
    assert found("Geld der Europäischen Zentralbank für die Bank") == {
        "Europäischen Zentralbank": "toy:central",
        "Bank": "toy:lender",
    }


def test_a_glossary_layer_overrides_wordnet(tmp_path):
    glossary = tmp_path / "glossary.csv"
    glossary.write_text("term,definition\nhawk,our billing system\nblue team,the auditors\n")
    senses = disambiguate("The blue team broke the hawk with a hammer", ["wordnet", glossary])
    assert [senses[at].concept.gloss for at in (0, 2)] == ["the auditors", "our billing system"]
    assert senses[-1].concept.name == "hammer"


def test_the_thesis_cosine_agrees_with_plain_python(german):
    def bag(texts):
        words = [word for text in split_words(texts) for word in text if word not in function_words("de")]
        return Counter(stem_words(words, "de"))

    def context(concept):
        near = {concept}
        for kind in ("broader", "narrower"):
            near |= {far for one in concept.linked(kind) for far in (one, *one.linked(kind))}
        near |= {sibling for parent in concept.broader for sibling in parent.narrower}
        return bag([" ".join([*each.terms, each.gloss]) for each in near])

    holders = Counter(stem for concept in german for stem in context(concept))

    def vector(counts):
        weights = {
            stem: (1 + math.log(1 + math.log(count))) * math.log((1 + len(german)) / holders[stem])
            for stem, count in counts.items()
            if stem in holders
        }
        return {stem: weight / math.hypot(*weights.values()) for stem, weight in weights.items()}

    text = "Geld Tisch Holz Holz Bank Zinsen Bank Park Wiesen"
    sense = next(each for each in disambiguate(text, german, method="thesis", window=3) if each.start == 21)
    window, seat = vector(bag(["Tisch Holz Holz Zinsen Park"])), vector(context(german["toy:seat"]))
    assert sense.concept.id == "toy:seat"
    assert sense.score == pytest.approx(sum(weight * seat.get(stem, 0) for stem, weight in window.items()), rel=1e-5)


def test_depth_widens_a_senses_context(german):
    seat = np.array([german["toy:seat"].index])
    assert [SenseContexts.of(german, depth).vectors(seat).nnz for depth in (0, 1, 2)] == [4, 5, 7]


def test_mention_vectors_agree_with_plain_numpy():
    random, bounds = np.random.default_rng(0), np.array([0, 0, 40, 41, 45])
    weights, walked = random.normal(size=(2, 9, 8)).astype(np.float32)
    terms, likeliest = random.integers(0, 9, 45, np.int32), random.integers(-1, 9, 45)
    texts = np.repeat(np.arange(4), np.diff(bounds))
    words, firsts = number_distinct(texts * 9 + terms)
    pieces = read_only(np.arange(10), np.int32), read_only(np.arange(9), np.int32)
    room = np.zeros((45 + 2 * len(firsts) + 1, 8), np.float32)
    mention_vectors(terms, words, bounds, likeliest, pieces, weights, read_only(walked), (2.0, 3.0, 5.0), room)

    def unit(rows):
        return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-20)

    apart = np.abs(np.arange(45)[:, None] - np.arange(45))
    others, own = (texts[:, None] == texts) & (words[:, None] != words), weights[terms]
    senses = walked[likeliest] * (np.linalg.norm(own, axis=1) * (likeliest >= 0))[:, None]
    pooled = unit((words[:, None] == words) @ ((others & (apart <= WIDE)) @ own))
    expected = 2 * unit((others & (apart <= NARROW)) @ senses) + 3 * pooled + 5 * unit(own) * pooled.any(1)[:, None]
    np.testing.assert_allclose(room[:45], expected, atol=1e-4)


def test_best_senses_gives_ties_to_the_first():
    best, shares = disambiguation.best_senses(np.array([0, 2, 2, 4], np.int32), np.float32([5, 5, 0, math.log(3)]))
    assert best.tolist() == [0, -1, 3]
    assert shares[[0, 2]] == pytest.approx([1 / 2, 3 / 4])


def test_texts_in_bulk_get_what_each_gets_alone():
    texts = ["He cashed a check at the bank", "", None, "café by the river bank", "the muddy bank " * 2500] * 3
    alone = [
        (place, start, end, concept.index)
        for place, text in enumerate(texts)
        for start, end, concept, _ in disambiguate(text or "")
    ]
    assert list(zip(*Disambiguator().in_texts(texts, n_jobs=2)[:4], strict=True)) == alone


def test_tokens_get_a_concept_or_none_each():
    sentences = [
        [("The", "the", "DET"), ("banks", "bank", "NOUN"), ("lend", "lend", "VERB"), ("money", "money", "NOUN")],
        [],
        [("US", "us", "PROPN"), ("hot dogs", "hot_dog", "NOUN"), ("are", "be", "VERB"), ("zxqv", "zxqv", "ADJ")],
    ]
    first, empty, last = disambiguate_tokens(sentences)
    assert (first[0], first[1].id, empty, last[3]) == (None, LENDER, [], None)
    assert last[0].name == "United States"
    assert last[1] in Thesaurus.open().lookup("hot dog")
    assert last[2].name == "be"
    assert disambiguate_tokens([]) == []
    assert disambiguate_tokens([[(".", ".", "PUNCT")]], method="thesis") == [[None]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: disambiguate(["a bank"]), "one text"),
        (lambda: disambiguate("bank", method="lesk"), "default, thesis, first"),
        (lambda: disambiguate("bank", window=0), "window is 0"),
        (lambda: disambiguate("bank", depth=99), "depth is 99"),
        (lambda: disambiguate_tokens([("banks", "bank", "NOUN")]), "list of sentences"),
        (lambda: disambiguate_tokens([[("banks", "NOUN")]]), "list of sentences"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
