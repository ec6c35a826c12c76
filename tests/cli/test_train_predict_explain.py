import io
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import sortal
from sortal.cli import console
from sortal.progress import track
from sortal.tables import streams


def test_predict_gives_the_librarys_answers_however_the_file_is_batched(command, examples, tickets_model, monkeypatch):
    whole = command("predict", tickets_model, examples / "tickets.csv")
    answered = [row for row in whole.rows if row["predicted"]]
    expected = sortal.load(tickets_model).explain([row["text"] for row in answered])
    assert len(answered) == 78
    assert [(row["predicted"], row["because"], row["review"]) for row in answered] == [
        (each.category, f"{each.because} [{each.category}]".strip(), each.review) for each in expected
    ]
    monkeypatch.setattr(streams, "BLOCK_BYTES", 500)
    assert command("predict", tickets_model, examples / "tickets.csv") == whole


def test_predict_answers_for_itself_whatever_the_labels_say(command, tickets_model):
    Path("a.csv").write_text("text,label\nThe courier lost my parcel,billing\n")
    assert command("predict", tickets_model, "a.csv").rows[0]["predicted"] == "delivery"


def test_a_table_with_no_rows_gives_only_the_header(command, tickets_model):
    Path("a.csv").write_text("id,text\n")
    assert command("predict", tickets_model, "a.csv")[:2] == (0, "id,text,predicted,confidence,because,review\n")


def test_categories_that_are_numbers_stay_numbers(command):
    sortal.ConceptClassifier().fit(["wrong invoice", "lost parcel"], [1, 2]).save("m.sortal")
    Path("a.txt").write_text("my parcel\n\ninvoice\n")
    assert command("predict", "m.sortal", "a.txt", "-o", "a.parquet").status == 0
    assert pl.read_parquet("a.parquet")["predicted"].to_list() == [2, None, 1]


def test_train_counts_the_labels(command, examples):
    outcome = command("train", examples / "tickets-labelled.csv", "-o", "m.sortal", "--thesaurus", "none")
    assert re.search(r"\(unlabelled\) +51 ", outcome.err)
    assert list(sortal.load("m.sortal").classes_) == ["billing", "delivery", "returns"]


def test_predict_reads_standard_input_without_scipy_or_scikit_learn(tickets_model):
    program = "import atexit, sys, sortal.cli; atexit.register(lambda: print(*sys.modules)); sortal.cli.main()"
    arguments = [sys.executable, "-c", program, "predict", tickets_model, "-"]
    lines = subprocess.run(arguments, input=b"My parcel is late\n", capture_output=True, check=True).stdout.splitlines()
    assert lines[1].startswith(b"My parcel is late,delivery,")
    assert not {"sklearn", "scipy", "rich", "lxml"} & {*lines[2].decode().split()}


def test_explain_shows_weights_that_add_up_to_the_score(command, tickets_model):
    text = "The courier never brought my parcel"
    (prediction,), lines = (
        sortal.load(tickets_model).explain([text]),
        command("explain", tickets_model, text).out.splitlines(),
    )
    assert lines[1].startswith("delivery (")
    weights = [float(line.split()[0]) for line in lines if re.match(r" +[+-]\d", line)]
    assert abs(sum(weights) - prediction.score) < 0.005 * len(weights)
    assert any(re.search(r"courier +\w+.*\[\d{8}-n\]", line) for line in lines)


def test_the_version_and_the_help(command):
    assert re.fullmatch(r"sortal \d+\.\d+\S*\n", command("--version").out)
    assert "--min-confidence" in command("classify", "--help").out


def test_long_work_shows_a_bar_on_a_terminal_only(monkeypatch):
    monkeypatch.setattr(console, "_PATIENCE_SECONDS", -1)
    monkeypatch.setenv("TERM", "xterm")
    for is_terminal in (True, False):
        monkeypatch.setattr(sys, "stderr", shown := io.StringIO())
        shown.isatty = lambda is_terminal=is_terminal: is_terminal
        with console.reporting():
            assert [sum(track(range(3), "Inner")) for _ in track(range(2), "[Outer]", 2)] == [3, 3]
        assert ("[Outer]" in shown.getvalue()) == is_terminal


@pytest.mark.parametrize("output", ["sorted.csv", "-"])
def test_a_model_never_takes_the_place_of_a_table(command, examples, tmp_path, output):
    (tmp_path / "sorted.csv").write_text("kept")
    outcome = command("train", examples / "tickets-labelled.csv", "-o", output)
    assert outcome.status == 1
    assert "End its name in .sortal" in outcome.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_explain_gives_no_category_where_predict_gives_none(command, tickets_model):
    assert command("explain", tickets_model, "n/a").out == "n/a\nno category: not an answer\n"
