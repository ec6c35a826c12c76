import pytest

import sortal
from sortal.errors import InputError
from sortal.estimator import suggesting

FRUIT = [f"{word} {fruit}" for word in ("ripe", "sweet", "fresh", "juicy") for fruit in ("apples", "pears", "plums")]
TOOLS = [f"{word} {tool}" for word in ("steel", "rusty", "heavy", "sharp") for tool in ("hammers", "saws", "drills")]
LABELS = ["fruit"] * len(FRUIT) + ["tools"] * len(TOOLS)


@pytest.fixture(scope="module")
def model():
    return sortal.ConceptClassifier(thesaurus=None).fit(FRUIT + TOOLS, LABELS)


def test_copies_empty_texts_and_non_answers_are_passed_over(model):
    texts = ["", "red apples", None, "n/a", "RED  apples", "zxqv", "  ", "old saws", "red apples"]
    picks = model.suggest(texts, 20)
    assert (sorted(picks), picks[-1]) == ([1, 5, 7], 5)
    assert all(type(pick) is int for pick in picks)
    assert model.suggest([], 3) == model.suggest([""], 3) == model.suggest(texts, 0) == []


def test_texts_that_the_fit_had_labels_for_are_passed_over(model):
    assert model.suggest([*FRUIT, "old saws", *TOOLS], 5) == [len(FRUIT)]


def test_a_doubtful_text_comes_before_sure_ones(model):
    texts = [f"{text} today" for text in FRUIT + TOOLS] + [f"apples and hammers {end}" for end in ("here", "there")]
    assert {24, 25} & set(model.suggest(texts, 2))


def test_picks_are_spread_over_the_categories(model):
    texts = [f"{text} {end}" for text in FRUIT for end in ("today", "again", "please")] + [f"{t} now" for t in TOOLS]
    assert {pick < 3 * len(FRUIT) for pick in model.suggest(texts, 4)} == {True, False}


def test_a_loaded_model_suggests_the_same(model, tmp_path):
    model.save(tmp_path / "model")
    texts = [f"{fruit} or {tool}" for fruit in FRUIT for tool in TOOLS]
    assert sortal.load(tmp_path / "model").suggest(texts, 7) == model.suggest(texts, 7)


def test_many_picks_come_from_several_blocks(model, monkeypatch):
    monkeypatch.setattr(suggesting, "_BLOCK", 20)
    texts = [f"{fruit} or {tool}" for fruit in FRUIT for tool in TOOLS]
    assert [len(set(model.suggest(texts, n))) for n in (1, 31, 143, 500)] == [1, 31, 143, 144]


def test_a_multi_label_model_with_one_category_suggests():
    model = sortal.ConceptClassifier(thesaurus=None).fit(FRUIT + TOOLS, [["fruit"]] * 12 + [[]] * 12)
    assert sorted(model.suggest(["red apples", "old saws"], 5)) == [0, 1]


@pytest.mark.parametrize("n", [-1, 2.5, "3"])
def test_a_bad_count_is_refused(model, n):
    with pytest.raises(InputError, match="whole number"):
        model.suggest(FRUIT, n)
