import pandas as pd
import pytest

from sortal import Category, Codebook
from sortal.codebook import as_codebook
from sortal.errors import InputError


@pytest.mark.parametrize("name", ["book.csv", "book.xlsx", "book.parquet", "book.jsonl"])
def test_a_saved_codebook_opens_the_same(tmp_path, name):
    book = Codebook(
        [
            Category("billing", "fees, cards", ["Charged twice", "a | b"], ["chargeback"], size=12),
            Category("Attitude", parent="Staff", concept="02084071-n"),
        ]
    )
    book.save(tmp_path / name)
    assert Codebook.read(tmp_path / name) == book


def test_examples_in_a_cell_stand_on_lines_or_between_bars(tmp_path):
    (tmp_path / "a.csv").write_text('Name,Examples\nbilling,"one | two\nthree"\n')
    assert Codebook.read(tmp_path / "a.csv")["billing"].examples == ["one", "two", "three"]


def test_a_parent_is_a_name_a_path_or_unlisted():
    book = Codebook(
        [
            Category("Manner", parent="nurses"),
            Category("Nurses", parent="Staff"),
            Category("Pay", parent="Staff > Doctors"),
            "Food > Taste",
        ]
    )
    assert book.paths == ["Staff > Nurses > Manner", "Staff > Nurses", "Staff > Doctors > Pay", "Food > Taste"]
    assert book.leaves == ["Staff > Nurses > Manner", "Staff > Doctors > Pay", "Food > Taste"]


@pytest.mark.parametrize(
    ("categories", "message"),
    [
        ([Category("a", parent="b"), Category("b", parent="a")], "circle: a > b > a"),
        ([Category("a", parent="a")], "circle: a > a"),
        (["pay", "Pay "], "twice"),
        (["Staff > Pay", Category("Pay", parent="Staff")], "twice"),
    ],
)
def test_circles_and_repeats_are_refused(categories, message):
    with pytest.raises(InputError, match=message):
        Codebook(categories)


def test_a_series_with_names_as_its_index_holds_descriptions():
    assert as_codebook(pd.Series({"billing": "invoice"})) == Codebook([Category("billing", "invoice")])
    assert as_codebook(pd.Series(["billing", "billing", None])) == Codebook(["billing"])


def test_a_parent_has_one_spelling():
    assert Codebook(["Staff", "staff > Pay", Category("Hours", parent="STAFF")]).leaves == [
        "Staff > Pay",
        "Staff > Hours",
    ]
