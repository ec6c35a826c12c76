import runpy
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from sortal import tag
from sortal.errors import InputError
from sortal.text import tagger
from sortal.text.strings import Strings
from sortal.text.tokens import tokenise


def tags_of(texts, other=None):
    tokens = tokenise(Strings.of(texts), punctuation=True)
    return list(zip(tokens.spellings(), (tagger.TAGS[i] for i in tagger.tag_tokens(tokens, other)), strict=True))


def test_context_tells_a_verb_from_a_noun():
    assert tag(["They", "desert", "us"]) == ["PRON", "VERB", "PRON"]
    assert tag(["Did", "he", "cross", "the", "desert", "?"])[4] == "NOUN"


def test_unknown_words_are_tagged_by_their_form():
    assert tag(["The", "blorfs", "zanked", "glimly", "in", "Quopland"])[1:] == ["NOUN", "VERB", "ADV", "ADP", "PROPN"]


@pytest.mark.parametrize("words", [[], [""], ["\ud800", "a\0b", "किताब", "😀", "a b", "é" * 5000]])
def test_any_words_get_one_tag_each(words):
    assert len(tag(words)) == len(words)


@pytest.mark.parametrize("words", ["They desert us", ["They", None]])
def test_anything_but_a_list_of_words_is_refused(words):
    with pytest.raises(InputError, match="list of words"):
        tag(words)


def test_running_text_is_tagged_as_the_tokeniser_splits_it():
    tags = dict(tags_of(["", "I don't like the kid's book."]))
    assert [tags[word] for word in ("don't", "like", "kid", "s", "book")] == ["AUX", "VERB", "NOUN", "PART", "NOUN"]


def test_another_tagger_gets_one_sentence_at_a_time():
    seen = []

    def other(words):
        seen.append(words)
        return ["VERB" if word == "Go" else "odd" for word in words]

    assert [tag for _, tag in tags_of(["Go on. Go", "", "Stay"], other)] == ["VERB", "X", "X", "VERB", "X"]
    assert seen == [["Go", "on", "."], ["Go"], ["Stay"]]
    with pytest.raises(InputError, match="a tag per word"):
        tags_of(["Go on"], lambda words: ["VERB"])


def test_best_path_agrees_with_trying_every_path():
    random = np.random.default_rng(0)
    weights = np.zeros((tagger.N_ROWS, tagger.N_TAGS), np.int8)
    weights[:84] = random.integers(-9, 9, (84, tagger.N_TAGS))
    weights[tagger.AFTER_TAG :] = random.integers(0, tagger.BEAM, (tagger.N_TAGS + 1, tagger.N_TAGS))
    rows = np.arange(84, dtype=np.int32).reshape(3, 28)

    def score(path):
        before = [tagger.N_TAGS, *path]
        return sum(weights[[*rows[i], tagger.AFTER_TAG + before[i]], path[i]].sum() for i in range(3))

    found = np.empty(3, np.uint8)
    tagger.best_path(rows, weights, np.zeros((4, tagger.N_TAGS), np.int32), found)
    assert score(found.tolist()) == max(map(score, product(range(tagger.N_TAGS), repeat=3)))


def test_accuracy_on_the_treebank(shared):
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/train_tagger.py"))
    assert script["accuracy"](script["read_treebank"](shared / "data/ewt/test.tsv.gz")) >= 0.94
