import csv
import random
from dataclasses import replace
from pathlib import Path

import pytest

from sortal import Category, Codebook, discover
from sortal.errors import InputError, LimitError

with (Path(__file__).parents[2] / "examples/staff-survey.csv").open(encoding="utf-8") as stream:
    SURVEY = [row["comment"] for row in csv.DictReader(stream)]
SAYING_NOTHING = 10


@pytest.fixture(scope="module")
def book():
    return discover(SURVEY)


def theme_of(book, word):
    """The theme with the most examples that have `word`."""
    return max(book, key=lambda theme: sum(word in example.lower() for example in theme.examples))


def about(*subjects, each=8):
    frames = [
        "{}",
        "The {} again",
        "About my {}",
        "Where is the {}?",
        "Our {} is here",
        "Which {}",
        "A {}",
        "No {} yet",
    ]
    return [frame.format(subject) for subject in subjects for frame in frames[:each]]


def test_a_surveys_subjects_get_themes_of_their_own_with_names_that_say_so(book):
    expected = {
        "salary": ("pay", "salar", "wage"),
        "workload": ("workload",),
        "manager": ("manager", "boss"),
        "software": ("system", "comput", "software", "laptop"),
        "team": ("team", "colleague"),
    }
    names = {word: theme_of(book, word).name for word in expected}
    assert len(set(names.values())) == len(expected)
    assert [name for word, name in names.items() if not any(part in name.lower() for part in expected[word])] == []


def test_each_theme_is_a_readable_row(book):
    for theme in book:
        assert theme.name[0].isupper()
        assert len(theme.name.split()) <= 4
        assert theme.description.startswith("Mentions ")
        assert 3 <= len(theme.examples) <= 6
        assert set(theme.examples) <= set(SURVEY)


def test_every_answer_is_in_a_theme_and_no_non_answer_is(book):
    assert sum(theme.size for theme in book) == len(SURVEY) - SAYING_NOTHING
    assert discover([*SURVEY, *["n/a", "Nothing!", None, " ", "???", "0"] * 50]) == book


def test_the_order_of_the_rows_does_not_matter(book):
    assert discover(random.Random(0).sample(SURVEY, len(SURVEY))) == book


def test_repeating_the_table_changes_only_the_sizes(book):
    assert list(discover(SURVEY * 50)) == [replace(theme, size=50 * theme.size) for theme in book]


def test_an_answer_that_fills_many_rows_is_a_theme():
    largest = discover([*SURVEY, *["Dogs"] * 150], encoder=None)[0]
    assert (largest.name, largest.size) == ("Dogs", 150)


@pytest.mark.parametrize("count", [1, 4, 20])
def test_the_number_of_themes_can_be_given(count):
    found = discover(SURVEY, count, encoder=None)
    assert len({theme.name for theme in found}) == len(found.leaves) == count


def test_near_twins_are_merged():
    found = discover(about("invoice", "invoices please", "giraffe", "piano"), encoder=None)
    assert sorted(theme.size for theme in found) == [8, 8, 16]


def test_many_themes_are_grouped_under_parents_that_are_not_rows():
    found = discover(SURVEY, 20)
    parents = [theme.parent for theme in found if theme.parent]
    assert len(set(parents)) >= 3
    assert min(map(parents.count, parents)) >= 2
    assert not set(parents) & {theme.name for theme in found}
    assert parents == sorted(parents, key=parents.index)


def test_known_categories_are_not_proposed_again(book):
    new = [theme.name for theme in discover(SURVEY, known=["Wages", "Too much work"])]
    assert {theme_of(book, "manager").name, theme_of(book, "software").name} <= set(new)
    assert not {theme_of(book, word).name for word in ("salary", "workload")} & set(new)


def test_a_category_is_known_by_its_examples_whatever_it_is_called(book):
    pay = theme_of(book, "salary")
    coded = [Category(f"Q{place}", examples=theme.examples) for place, theme in enumerate(book) if theme is not pay]
    assert [theme.name for theme in discover(SURVEY, known=coded)] == [pay.name]
    assert len(discover(SURVEY, known=book)) == 0


def test_a_number_with_known_categories_counts_the_new_themes():
    assert len(discover(SURVEY, 3, ["Pay"])) == 3


@pytest.mark.parametrize(
    ("language", "subjects", "frames"),
    [
        ("de", ["Paket", "Rechnung"], "Wo ist mein {}?|{} bitte|Kein {} da|Das {} fehlt|Noch ein {}|{} ist weg|Ein {}"),
        ("zh", ["快递", "发票"], "{}在哪里|我的{}|没有{}|{}呢|请给{}|这个{}|{}不对"),
    ],
)
def test_other_languages_are_named_in_their_own_words(language, subjects, frames):
    texts = [frame.format(subject) for subject in subjects for frame in frames.split("|")]
    assert sorted(discover(texts, 2, language=language, encoder=None).paths) == sorted(subjects)


def test_a_teacher_rewords_the_themes_but_not_their_examples_or_sizes(book):
    class Teacher:
        def describe(self, codebook, sample):
            return Codebook(Category(f"All about {theme.name}", "Better.", ["invented"]) for theme in codebook)

    reworded = [replace(theme, name=f"All about {theme.name}", description="Better.") for theme in book]
    assert list(discover(SURVEY, teacher=Teacher())) == reworded


@pytest.mark.parametrize(
    ("texts", "count", "error", "message"),
    [
        ([], None, InputError, "too few texts"),
        (["Pay", "pay!", "n/a"] * 100, None, InputError, "too few texts .*: 1 that differ"),
        (SURVEY[:20], 50, InputError, "too few or too alike for 50 themes"),
        (SURVEY, 0, InputError, "Cannot find 0 themes"),
        (SURVEY, "3", InputError, "Cannot find '3' themes"),
        (SURVEY, 5_000, LimitError, "the limit is 200"),
        ("one string", None, InputError, "Put it in a list"),
    ],
)
def test_what_cannot_be_done_is_refused(texts, count, error, message):
    with pytest.raises(error, match=message):
        discover(texts, count, encoder=None)
