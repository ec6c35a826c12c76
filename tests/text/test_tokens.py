import unicodedata

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sortal import limits
from sortal.errors import InputError, LimitError
from sortal.text import tokens as tk
from sortal.text.characters import fold
from sortal.text.languages import function_words, language_code, stem_words
from sortal.text.strings import Strings, as_texts


def tokens_of(text, **options):
    return tk.tokenise(Strings.of([text]), **options)


def flagged(text, flag):
    tokens = tokens_of(text)
    return tokens.spellings(tokens.flags & flag != 0)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("XR-200 isn't the kid's, l'eau", ["XR", "200", "isn't", "the", "kid", "s", "l", "eau"]),
        ("किताब पढ़ो", ["किताब", "पढ़ो"]),
        ("東京abc", ["東", "京", "abc"]),
        ("£5? 👍", ["£", "5", "?", "👍"]),
        (" \n-- ", []),
    ],
)
def test_texts_split_into_words(text, words):
    assert tokens_of(text).spellings() == words


def test_punctuation_is_kept_on_request():
    assert tokens_of("Well, (no).", punctuation=True).spellings() == ["Well", ",", "(", "no", ")", "."]


@pytest.mark.parametrize(
    "spellings",
    ["café cafe\u0301 CAFÉ", "Straße STRASSE", "don't don’t DONT", "ﬁne fine fi\u00adne", "ệ ê\u0323 e\u0302\u0323"],
)
def test_spellings_of_one_word_share_a_hash_and_a_folded_form(spellings):
    tokens = tokens_of(spellings)
    assert len(tokens) == len(spellings.split())
    assert len(set(tokens.hashes)) == len(set(map(fold, tokens.spellings()))) == 1


def test_accents_and_letter_order_tell_words_apart():
    assert len(set(tokens_of("cafe café cáfe cfae").hashes)) == 4


def test_capitals_are_acronyms_unless_the_writer_shouts():
    assert flagged("ALL in a child with HIV AIDS. I SAID I WANT IT", tk.ACRONYM) == ["ALL"]
    assert flagged("a child with HIV AIDS", tk.ACRONYM) == ["HIV", "AIDS"]


def test_breaks_and_sentence_starts_follow_punctuation():
    text = "A hot-dog, please. Is 3.5 ok? Yes"
    assert flagged(text, tk.AFTER_BREAK) == ["A", "please", "Is"]
    assert flagged(text, tk.SENTENCE_START) == ["A", "Is", "Yes"]


@given(st.lists(st.text(), max_size=4), st.booleans())
def test_character_spans_cut_out_the_tokens(texts, punctuation):
    tokens = tk.tokenise(Strings.of(texts), punctuation)
    spans = zip(tokens.owners(), *tokens.character_spans(), strict=True)
    assert [texts[owner][start:end] for owner, start, end in spans] == tokens.spellings()


@given(st.text())
def test_a_folded_word_has_its_tokens_hash(text):
    tokens = tokens_of(text)
    assert tk.hash_words(map(fold, tokens.spellings())).tolist() == tokens.hashes.tolist()


@given(st.text(st.characters(categories=["Lu", "Ll", "Zs", "Nd"])))
def test_composing_a_text_changes_no_hash(text):
    composed, decomposed = (tokens_of(unicodedata.normalize(form, text)) for form in ("NFC", "NFD"))
    assert composed.hashes.tolist() == decomposed.hashes.tolist()


@given(st.binary())
def test_bytes_that_are_not_utf8_stay_in_bounds(data):
    records = tk.tokenise(Strings.joined([data])).records
    assert (records["start"] + records["size"] <= len(data)).all()


def test_numbering_agrees_with_a_dictionary():
    keys = np.random.default_rng(0).integers(-3000, 3000, 20_000)
    seen = {}
    numbers, firsts = tk.number_distinct(keys)
    assert numbers.tolist() == [seen.setdefault(key, len(seen)) for key in keys.tolist()]
    assert keys[firsts].tolist() == list(seen)


CELLS = ["thé", None, "b"]


@pytest.mark.parametrize(
    "column",
    [
        ["thé", float("nan"), "b"],
        iter(CELLS),
        np.array(CELLS, object)[:, None],
        pd.Series(CELLS, dtype="string"),
        pd.DataFrame({"text": CELLS}),
        pl.Series(CELLS),
        pl.DataFrame({"text": CELLS}),
        pa.array(["skipped", *CELLS])[1:],
        pa.chunked_array([CELLS[:1], CELLS[1:]]),
        pa.table({"text": CELLS}),
    ],
    ids=lambda column: type(column).__name__,
)
def test_any_column_becomes_the_same_strings(column):
    assert as_texts(column).tolist() == ["thé", "", "b"]


@pytest.mark.parametrize(
    ("texts", "advice"), [("cheap fares", "in a list"), (np.zeros((2, 2)), "Select the column"), (None, "NoneType")]
)
def test_texts_of_the_wrong_shape_are_refused(texts, advice):
    with pytest.raises(InputError, match=advice):
        as_texts(texts)


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(LimitError, match="Split it"):
        as_texts(["ok", "x" * (limits.TEXT_BYTES + 1)])


@given(st.lists(st.text(max_size=30)), st.integers(1, 200))
def test_parts_hold_every_string_once(strings, size):
    assert [string for part in Strings.of(strings).parts(size) for string in part] == strings


@pytest.mark.parametrize("language", ["en", "porter", "de", "ja"])
def test_tiny_words_keep_a_stem(language):
    assert [bool(stem) for stem in stem_words(["ied", "s", ""], language)] == [True, True, False]


def test_languages_go_by_code_or_name():
    assert {language_code(name) for name in ("de", "DE-at", "German")} == {"de"}
    assert "und" in function_words("de")
    with pytest.raises(InputError, match="two-letter"):
        language_code("Elvish")
