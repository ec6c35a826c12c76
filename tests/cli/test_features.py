import json

import polars as pl
import pytest
from sklearn.datasets import load_svmlight_file

from sortal.cli import run

TRAIN = 'text,label\ntea tea tea cake,Food\nthe,\nbus,"kid\'s, bus"\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.csv").write_text(TRAIN)
    (tmp_path / "held.csv").write_text("text,label\ncake unseen,food\nbus,new\n")
    return tmp_path


def features(line):
    return run(["features", "--representation", "raw", *line.split()])


def test_csv_has_every_row_and_goes_to_standard_output(capfdbinary):
    assert features("train.csv") == 0
    table = pl.read_csv(capfdbinary.readouterr().out)
    assert table.columns == ["tea", "cake", "bus", "(category)"]
    assert table.rows() == [(0.75, 0.25, 0, "Food"), (0, 0, 0, None), (0, 0, 1, "kid's, bus")]


def test_test_texts_get_the_header_of_the_training_texts(folder):
    assert features("train.csv --test held.csv -o out.arff --sparse") == 0
    (header, rows), (test_header, test_rows) = (
        (folder / name).read_text().split("@data\n") for name in ("out.arff", "out-test.arff")
    )
    assert header == test_header
    assert "{'Food','kid\\'s, bus','new'}" in header
    assert rows.splitlines() == ["{0 0.75,1 0.25,3 'Food'}", "{3 ?}", "{2 1.0,3 'kid\\'s, bus'}"]
    assert test_rows.splitlines() == ["{1 0.5,3 'Food'}", "{2 1.0,3 'new'}"]


def test_svmlight_comes_with_a_key_to_its_numbers(folder):
    assert features("train.csv -o out.svmlight --weighting count") == 0
    values, labels = load_svmlight_file(folder / "out.svmlight", zero_based=False)
    assert (values.toarray().tolist(), labels.tolist()) == ([[3, 1, 0], [0, 0, 0], [0, 0, 1]], [1, 0, 2])
    assert json.loads((folder / "out.svmlight.json").read_text()) == {
        "categories": {"1": "Food", "2": "kid's, bus"},
        "features": {"1": "tea", "2": "cake", "3": "bus"},
    }


def test_texts_without_labels_have_no_category_column(folder):
    (folder / "lines.txt").write_text("tea\ncake\n")
    assert features("lines.txt -o out.arff") == 0
    assert (folder / "out.arff").read_text().endswith("'cake' numeric\n\n@data\n1.0,0.0\n0.0,1.0\n")


def test_a_text_is_listed_once_for_each_of_its_categories(folder):
    (folder / "many.csv").write_text("text,label\ntea,a|b|c\ncake,c\n")
    assert features("many.csv --multi-label | --categories a,b -o out.csv") == 0
    assert pl.read_csv(folder / "out.csv").rows() == [(1, "a"), (1, "b")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train.csv -o out.xlsx", "End the name with one of: .arff"),
        ("train.csv -o train.csv", "is also an input"),
        ("train.csv --test train.csv", "Name the first with -o"),
        ("train.csv --sparse", "CSV has no sparse form"),
        ("train.csv --categories drink -o out.csv", "no training text in 'drink'"),
        ("train.csv --test out-test.csv -o out.csv", "out-test.csv is also an input"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(folder, capsys, line, message):
    (folder / "out-test.csv").write_text(TRAIN)
    before = {file: file.read_bytes() for file in folder.iterdir()}
    assert features(line) == 1
    (said,) = [line for line in capsys.readouterr().err.splitlines() if not line.startswith("Read ")]
    assert message in said
    assert {file: file.read_bytes() for file in folder.iterdir()} == before
