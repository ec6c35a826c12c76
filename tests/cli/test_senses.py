import json

import polars as pl
import pytest

TEXT = "He cashed a check at the bank"
GOLD = """sentence\tword\tlemma\tpos\tgold
d0.s0\tThe\tthe\tDET\t
d0.s0\tbank\tbank\tNOUN\t08420278-n
d0.s0\tlends\tlend\tVERB\t
d0.s0\tmoney\tmoney\tNOUN\t
d1.s0\tdog\tdog\tNOUN\t02084071-n 10114209-n
d1.s0\tzxqv\tzxqv\tNOUN\t00001740-n
"""


def test_a_text_and_a_file_give_the_same_senses(command, tmp_path):
    (tmp_path / "note.txt").write_text(TEXT)
    rows = json.loads(command("senses", TEXT, "--json").out)
    assert [(row["start"], row["end"], row["word"], row["id"]) for row in rows][-1] == (25, 29, "bank", "08420278-n")
    assert json.loads(command("senses", "note.txt", "--json").out) == rows
    assert "08420278-n  depository financial institution: a financial" in command("senses", *TEXT.split()).out


def test_a_text_with_no_senses_says_so(command):
    assert command("senses", "of the", "--json").out == "[]\n"
    assert "No word" in command("senses", "of the " * 100).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["missing.txt"], "missing.txt"), ([TEXT, "--thesaurus", "none"], "none"), ([TEXT, "--depth", "9"], "depth is 9")],
)
def test_mistakes_get_one_line(command, arguments, message):
    status, out, err = command("senses", *arguments)
    assert (bool(status), out, err.count("\n")) == (True, "", 1)
    assert message in err


def test_the_senses_study_counts_no_answer_as_wrong(command, tmp_path, monkeypatch):
    monkeypatch.setattr("sortal.theses.ifrim.senses_study.DEPTHS", (1,))
    (tmp_path / "gold.tsv").write_text(GOLD)
    assert command("study", "senses", "gold.tsv", "-o", "out").status == 0
    accuracies = dict(pl.read_csv("out/results.csv").filter(file="gold")["method", "accuracy"].iter_rows())
    assert [accuracies["first sense"], accuracies["default"]] == pytest.approx([100 / 3, 200 / 3], abs=0.01)
    assert "3 words in 2 documents" in (tmp_path / "out/index.html").read_text()


def test_the_senses_study_names_a_missing_column(command, tmp_path):
    (tmp_path / "gold.tsv").write_text(GOLD.replace("lemma", "base"))
    assert "no column 'lemma'" in command("study", "senses", "gold.tsv").err


def test_the_latent_study_on_a_table(command, examples, tmp_path, monkeypatch):
    for name, values in {"SIZES": (2,), "FEATURE_COUNTS": (50,), "ROUNDS": (1,)}.items():
        monkeypatch.setattr(f"sortal.theses.ifrim.study.{name}", values)
    status, out, err = command("study", "latent", examples / "tickets-labelled.csv", "--draws", "1", "-o", "out")
    assert status == 0, err
    results = pl.read_csv("out/results.csv", infer_schema_length=None)
    assert set(results["experiment"]) == {"size", "features", "initialisation"}
    assert results["method"].n_unique() == 11
    assert "LatentMPoS" in out
    assert "reconstruction" in (tmp_path / "out/index.html").read_text()


def test_a_latent_model_is_trained_and_used(command, examples):
    assert command("train", examples / "tickets-labelled.csv", "--method", "latent-pos", "-o", "m.sortal").status == 0
    rows = command("predict", "m.sortal", examples / "tickets.csv").rows
    assert len({row["predicted"] for row in rows}) > 2


@pytest.mark.parametrize(("name", "cause"), [("missing.csv", "No such file"), ("tickets.xlsx", "is a table")])
def test_a_tables_name_is_not_taken_for_a_text(command, name, cause):
    status, out, err = command("senses", name)
    assert (status, out) == (1, "")
    assert cause in err
