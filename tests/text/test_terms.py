import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sortal.text import index
from sortal.text.strings import Strings
from sortal.text.terms import Phrasebook
from sortal.text.tokens import hash_words, tokenise

BOOK = Phrasebook(
    ["hot dog", "hot dog stand", "field mouse", "armed forces", "in time", "ALL", "dog"], "en", {"mice": "mouse"}
)


def listed_in(text, book=BOOK):
    collected = book.collect(tokenise(Strings.of([text])))
    return [
        collected.terms[term] for term in collected.occurrences.found["term"] if collected.terms[term] in book.terms
    ]


def test_phrases_match_across_case_and_inflection():
    assert listed_in("Armed forces ate hot-dogs and field mice") == ["armed forces", "hot dog", "field mouse"]


def test_the_longest_phrase_wins_and_its_words_count_too():
    collected = BOOK.collect(tokenise(Strings.of(["hot dog stands, hot", ""])))
    assert collected.terms == ["hot", "dog", "stands", "hot dog stand"]
    assert collected.counts().toarray().tolist() == [[2, 1, 1, 1], [0, 0, 0, 0]]


def test_no_phrase_crosses_punctuation_or_opens_with_a_function_word():
    assert listed_in("It was hot. Dogs came in time") == []


def test_an_acronym_is_not_the_everyday_word():
    assert listed_in("ALL in children") == ["ALL"]
    assert listed_in("All of them, all. I WANT ALL OF IT") == []


def test_an_unknown_word_counts_as_the_known_word_that_it_begins_with():
    words = ["parcel", "ship", "car"]
    known = index.TermIndex.of(index.entries_of(hash_words(words), np.arange(3)))
    found = known.occurrences(tokenise(Strings.of(["parcelforce shiping shipwrecked carpet ship2"]))).found
    assert found[["term", "token", "kind"]].tolist() == [(0, 0, index.BEGINNING), (1, 1, index.BEGINNING)]


WORDS = st.lists(st.sampled_from(["x", "y", "z"]), min_size=2, max_size=4).map(" ".join)


@given(st.lists(WORDS, unique=True), st.lists(WORDS).map(" ".join))
def test_phrase_matching_agrees_with_plain_python(phrases, text):
    expected, rest = [], text
    while rest:
        longest = max((phrase for phrase in phrases if rest.startswith(phrase)), key=len, default="")
        expected += [longest] if longest else []
        rest = rest[max(len(longest), 1) + 1 :]
    assert listed_in(text, Phrasebook(phrases, "en")) == expected
