import shutil
from pathlib import Path

import pytest

from sortal import Codebook


@pytest.fixture
def discover(command, examples):
    return lambda *options: command("discover", examples / "staff-survey.csv", "--encoder", "none", *options)


def test_the_codebook_can_be_handed_to_classify(command, discover, examples):
    found = discover("--themes", 6, "-o", "codebook.xlsx")
    assert "Found 6 themes:" in found.err
    assert "Left out 10 of the texts" in found.err
    rows = command("classify", examples / "staff-survey.csv", "--categories", "codebook.xlsx").rows
    assert {row["predicted"] for row in rows} == {*Codebook.read("codebook.xlsx").paths, ""}


def test_new_themes_go_below_the_known_ones_and_the_edited_file_is_kept(discover):
    edited = "name,description,always,notes\nSalary,What people earn,bonus,ask HR\n"
    Path("codebook.csv").write_text(edited)
    outcome = discover("--categories", "codebook.csv", "-o", "codebook.csv")
    first, *new = Codebook.read("codebook.csv")
    assert (first.name, first.description, first.always) == ("Salary", "What people earn", ["bonus"])
    assert f"Found {len(new)} new themes:" in outcome.err
    assert "What it held is now in codebook-earlier-1.csv" in outcome.err
    assert Path("codebook-earlier-1.csv").read_text() == edited


def test_the_same_result_again_leaves_no_copy(discover):
    assert [discover("-o", "codebook.csv").status for _ in range(2)] == [0, 0]
    assert [path.name for path in Path().iterdir()] == ["codebook.csv"]


def test_the_input_is_never_replaced(command, examples):
    shutil.copy(examples / "staff-survey.csv", "in.csv")
    outcome = command("discover", "in.csv", "-o", "in.csv")
    assert (outcome.status, "is also an input" in outcome.err) == (1, True)


def test_too_few_texts_are_refused_and_nothing_is_written(command):
    Path("in.csv").write_text("text\nPay\nParking\n")
    outcome = command("discover", "in.csv", "-o", "codebook.csv")
    assert (outcome.status, "too few texts" in outcome.err) == (1, True)
    assert not Path("codebook.csv").exists()
