import csv
import json
from collections import Counter
from pathlib import Path

import pytest

from sortal.annotation.activity import Activity
from sortal.annotation.listing import Query
from sortal.annotation.status import status_of
from sortal.cli import run
from sortal.codebook import Category, Codebook
from sortal.jobs.labelling import Labelling
from sortal.jobs.settings import Settings

REMARKS = ["is poor", "is great", "could improve", "got worse", "suits me", "is unfair", "has changed", "matters most"]
TEXTS = [f"The {name} {remark}" for name in ("pay", "team", "hours") for remark in REMARKS]
KEY = "sk-made-up-for-this-test"


def rows_of(name):
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))


def write_table(labelled=()):
    rows = [f"private-{row},{text},{text.split()[1] if row in labelled else ''}" for row, text in enumerate(TEXTS)]
    Path("in.csv").write_text("\n".join(["id,text,label", *rows]))


@pytest.fixture
def command(server, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SORTAL_TEACHER_KEY", KEY)
    write_table()

    def command(line, budget=10, status=0):
        teacher = f"--teacher {server.url} --teacher-model tiny --budget {budget}" if budget is not None else ""
        categories = "" if line.startswith("discover") else "--categories pay,team,hours --encoder none"
        assert run(f"{line} {categories} {teacher}".split()) == status
        return capsys.readouterr()

    return command


def test_classify_says_what_it_sends_and_pays_once(command, server):
    said = command("classify in.csv -o out.csv").err
    assert f"up to 10 texts to tiny at 127.0.0.1:{server.server_port}" in said
    assert f"read {1000 * len(server.requests):,} tokens" in said and KEY not in said
    taught = [row["text"] for row in rows_of("out.csv") if row["answered_by"] == "teacher"]
    assert sorted(taught) == sorted(server.labelled()) and len(taught) == 10
    assert not any("private" in request.raw for request in server.requests)

    server.requests = []
    said = command("classify out.csv -o again.csv").err
    assert "no labels" in said and "Nothing was sent" in said
    assert rows_of("again.csv") == rows_of("out.csv")
    assert "has no labels" in command("evaluate out.csv", status=1).err
    command("classify out.csv -o alone.csv", budget=None)
    assert {row["answered_by"] for row in rows_of("alone.csv")} == {""}
    assert server.requests == []


def test_a_run_that_was_cut_short_goes_on_where_it_stopped(command, server):
    server.fault = lambda request: len(server.requests) > 2 and (429, {"error": {"message": "quota"}})
    said = command("classify in.csv -o out.csv", status=1).err
    assert said.splitlines()[-1].startswith("sortal: The teacher at") and not Path("out.csv").exists()
    server.requests, server.fault = server.requests[:2], lambda request: None
    command("classify in.csv -o out.csv")
    assert len(server.labelled()) == len({*server.labelled()}) == 10


def test_a_trained_model_holds_neither_the_teacher_nor_its_key(command, server):
    command("train in.csv -o model.sortal")
    assert len(server.labelled()) == 10
    saved = Path("model.sortal").read_bytes()
    assert KEY.encode() not in saved and server.url.encode() not in saved


def test_evaluate_asks_once_and_tests_only_a_persons_labels(command, server):
    write_table(labelled := [0, 1, 8, 9, 16, 17])
    figures = json.loads(command("evaluate in.csv --json").out)
    assert sum(category["texts"] for category in figures["categories"]) == 6
    assert len(server.labelled()) == 10
    assert not any(TEXTS[row] in request.raw for request in server.requests for row in labelled)


def test_evaluate_leaves_out_the_teachers_answers_even_if_their_column_is_named(command):
    command("classify in.csv -o out.csv")
    said = command("evaluate out.csv --label predicted --json", None)
    assert sum(category["texts"] for category in json.loads(said.out)["categories"]) == len(TEXTS) - 10
    assert "left out: 10" in said.err


@pytest.mark.parametrize("budget", [0, 7])
def test_discover_has_its_themes_renamed_within_the_budget(command, server, budget):
    command("discover in.csv --themes 3 --encoder none -o book.csv", budget)
    assert [name[:10] for name in Codebook.read("book.csv").paths] == ["All about "] * 3
    (request,) = server.requests
    assert sum(text in request.raw for text in TEXTS) == budget // 3 * 3


@pytest.mark.parametrize("options", ["--budget 5", "--teacher-model tiny", "--teacher {url}"])
def test_half_a_teacher_is_refused(command, server, options):
    assert "--teacher" in command(f"classify in.csv {options.format(url=server.url)}", None, status=1).err
    assert server.requests == []


@pytest.fixture
def review(command, server, tmp_path, monkeypatch):
    monkeypatch.setattr("sortal.annotation.worker.Worker.call", lambda _, work, *arguments: work(*arguments))

    def review(categories="pay,team"):
        settings = Settings(categories=categories, encoder="none", teacher=server.url, teacher_model="tiny", budget=10)
        return Labelling("in.csv", tmp_path / "out.csv", settings, Activity())

    return review


def test_the_review_page_knows_which_answers_may_calibrate_as_classify_does(command, review):
    command("classify in.csv -o classified.csv")
    for _ in ("at first", "after a restart"):
        with review("pay,team,hours") as labelling:
            assert len(labelling.project.refitter.caught_up().snapshot.taught.picked) == 8
            assert rows_of(labelling.export().path) == rows_of("classified.csv")


def test_the_review_page_asks_on_opening_and_then_only_when_told(review, server):
    labelling = review()
    project = labelling.project

    def answered_by():
        return Counter(project.refitter.caught_up().learned.columns.to_dict().get("answered_by", []))

    assert answered_by() == {"teacher": 10, "model": 14}
    project.label([TEXTS.index(server.labelled()[0])], ["team"])
    assert answered_by() == {"label": 1, "teacher": 9, "model": 14}
    assert status_of(project)["teacher_to_ask"] is None

    project.edit(lambda editor: editor.change("pay", Category("wages")))
    labelling.close()
    project = (labelling := review()).project
    assert answered_by() == {"label": 1, "teacher": 9, "model": 14} and len(server.labelled()) == 10
    listed = labelling.listings.page(labelling.listings.add(Query(show="teacher")), 0, 99)
    assert {(row.by, *row.categories) for row in listed} == {("teacher", "wages"), ("teacher", "team")}
    assert project.labels.is_read.sum() == 1  # only these can test the accuracy

    project.edit(lambda editor: editor.add(Codebook(["hours"])))
    assert answered_by() == {} and len(server.labelled()) == 10
    assert status_of(project)["teacher_to_ask"].startswith("tiny at 127.0.0.1")
    project.refitter.ask_teacher()
    assert answered_by() == {"label": 1, "teacher": 10, "model": 13}
    labelling.close()


def test_after_an_outage_the_review_page_says_why_and_offers_the_teacher_until_it_answers(review, server):
    server.fault = lambda request: len(server.requests) > 2 and (503, {"error": {"message": f"No {KEY}"}})
    with review() as labelling:
        project = labelling.project
        assert project.refitter.caught_up()
        with project.turn:  # an offer that came and went with each refit would move the buttons under the pointer
            project.edit(lambda editor: editor.change("pay", Category("pay", "Wages")))
            project.undo()
            status = status_of(project)
        assert status["fitting"] and status["teacher_to_ask"] and "503: No ***" in status["teacher_fault"]
        server.requests, server.fault = server.requests[:2], lambda request: None
        project.refitter.ask_teacher()
        assert status_of(project)["teacher_to_ask"] is None
        project.refitter.caught_up()
        assert not any(status_of(project)[name] for name in ("teacher_to_ask", "teacher_fault"))
    assert len(server.labelled()) == len({*server.labelled()}) == 10
