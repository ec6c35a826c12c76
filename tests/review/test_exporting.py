import csv
import threading
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

from sortal.annotation import advising, refitting
from sortal.annotation.cards import next_card
from sortal.annotation.categories import lineage
from sortal.annotation.status import status_of
from sortal.codebook import Category, Codebook
from sortal.jobs.labelling import output_for
from sortal.tables.examples import read_examples
from sortal.tables.table import Reading


def column(path, name):
    with path.open(encoding="utf-8", newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


def test_the_export_has_the_labels_beside_the_answers(start, tmp_path):
    sitting = start(output="out.xlsx", fits=True)
    sitting.project.label([5], ["=lost"], may_add=True)
    sitting.export()
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    header, *rows = sheet.values
    assert header == ("id", "Region", "text", "Label", "predicted", "confidence", "because", "review")
    assert [row[3] for row in rows] == [None, "Billing", None, None, None, "=lost"]
    assert (rows[5][0], rows[5][4], sheet["D7"].data_type) == ("005", "=lost", "s")
    assert not sitting.is_export_due


@pytest.mark.parametrize("separator", [None, ";"])
def test_the_counts_on_the_page_are_those_of_the_export(start, separator):
    things = ["parcel", "invoice", "courier", "refund", "box and the bill"]
    texts = [f"The {thing} was {how}" for thing in things for how in ("late", "wrong", "lost", "fine")] + ["", "n/a"]
    sitting = start([*texts, texts[0], texts[7]], {texts[4]: "billing"}, fits=True, multi_label=separator)
    sitting.project.label([0], ["billing"])
    sitting.project.skip(1)
    sitting.project.edit(lambda editor: editor.change("billing", Category("money")))
    sitting.project.edit(lambda editor: editor.add(Codebook(["invoices", "refunds"]), "money"))
    cells = [cell.split(";") for cell in column(sitting.export().path, "predicted")]
    exported = Counter(name for names in cells for name in {path for each in names for path in lineage(each)})
    status = status_of(sitting.project)
    shown = {each["path"]: each["rows"] for each in status["categories"]} | {"": status["without_category"]}
    assert +Counter(shown) == exported
    assert column(sitting.output, "Label")[4] == "money"


def test_keys_are_answered_while_a_fit_runs(start, monkeypatch):
    project = start(fits=True).project
    project.refitter.caught_up()
    began, may_end, learn = threading.Event(), threading.Event(), refitting.learn
    monkeypatch.setattr(refitting, "learn", lambda *each: (began.set(), may_end.wait(60), learn(*each))[-1])
    project.label([0], ["delivery"])
    assert began.wait(60)
    project.label([4], ["cards"], may_add=True)
    project.edit(lambda editor: editor.change("delivery", Category("post")))
    assert set(next_card(project).odds) == {"billing", "post"}
    assert status_of(project)["fitting"]
    may_end.set()
    project.refitter.caught_up()
    assert next_card(project).odds["cards"] > 0


def test_in_a_large_table_suggestions_do_not_wait_for_every_row_to_be_sorted(start, monkeypatch, until):
    may_end, learn = threading.Event(), refitting.learn
    monkeypatch.setattr(refitting, "_LARGE_BYTES", 10)
    monkeypatch.setattr(refitting, "learn", lambda *each: (may_end.wait(120), learn(*each))[-1])
    project = start(fits=True).project
    project.label([4], ["cards"], may_add=True)
    until(lambda: "cards" in next_card(project).odds)
    assert (project.refitter.fit, next_card(project).is_drawn) == (None, False)
    may_end.set()
    assert project.refitter.caught_up()


def test_in_a_large_table_the_first_suggestions_come_from_few_texts(start, monkeypatch, until):
    sizes, advise = [], advising.advise
    monkeypatch.setattr(refitting, "_LARGE_BYTES", 10)
    monkeypatch.setattr(advising, "_MOST_OPEN", 40)
    monkeypatch.setattr(advising, "advise", lambda *each: (advise(*each), sizes.append(len(each[1])))[0])
    project = start([f"parcel {row}" for row in range(50)], fits=True).project
    until(lambda: len(sizes) == 2)
    project.label([4], ["delivery"])
    until(lambda: len(sizes) == 3)
    assert sizes == [4, 40, 41]


def test_with_too_few_categories_the_labels_alone_are_exported(start):
    sitting = start(labels={}, categories=None, fits=True)
    sitting.project.label([4], ["cards"], may_add=True)
    assert sitting.export().tally is None
    assert "two categories" in status_of(sitting.project)["notice"]
    assert sitting.output.read_text().splitlines()[5] == "004,North,Card charged (twice),cards"


def test_several_categories_or_none_are_exported_so_that_they_read_back(start, labels_of):
    sitting = start(multi_label=";", fits=True)
    sitting.project.label([0], ["delivery", "-late"], may_add=True)
    sitting.project.label([4], [])
    labels = read_examples(sitting.export().path, Reading(multi_label=";"), ["billing"]).labels
    assert labels == labels_of(sitting)
    assert labels[::4] == [["delivery", "-late"], []]


@pytest.fixture
def exported(start):
    """A sitting that has exported once. With one category it needs no fits."""

    def exported():
        sitting = start(categories=None, fits=True)
        sitting.project.label([4], ["billing"])
        sitting.export()
        return sitting

    return exported


def test_an_export_replaces_the_one_before(exported):
    exported()
    sitting = exported()
    assert sorted(path.name for path in sitting.output.parent.glob("*.csv")) == ["in.csv", "out.csv"]


def test_an_export_that_was_edited_by_hand_is_never_overwritten(exported, start):
    output = exported().output
    output.write_text(edited := output.read_text().replace("Courier", "The courier"))
    sitting = start(categories=None, fits=True)
    assert not sitting.is_export_due
    sitting.project.label([5], ["billing"])
    assert sitting.is_export_due
    for done in (sitting.export(), sitting.export()):
        assert (done.path.name, done.remark) == (
            "out-2.csv",
            "out.csv has been edited by hand, so it was left as it is.",
        )
    assert (output.read_text(), column(done.path, "Label")[5]) == (edited, "Billing")


def test_a_file_of_unknown_origin_is_set_aside(exported, tmp_path):
    (tmp_path / "out.csv").write_text("my work")
    assert column(exported().output, "Label")[4] == "Billing"
    assert (tmp_path / "out-earlier-1.csv").read_text() == "my work"


def test_an_output_that_excel_has_locked_is_exported_beside_it(exported, monkeypatch):
    def as_on_windows(method):
        def locked(self, *arguments, **options):
            if "out.csv" in (self.name, *(getattr(each, "name", "") for each in arguments)):
                raise PermissionError(13, "The process cannot access the file")
            return method(self, *arguments, **options)

        return locked

    sitting = exported()
    sitting.project.label([5], ["billing"])
    with monkeypatch.context() as patch:
        for name in ("open", "replace", "rename"):
            patch.setattr(Path, name, as_on_windows(getattr(Path, name)))
        for done in (sitting.export(), sitting.export()):
            assert (done.path.name, "open in another program" in done.remark) == ("out-2.csv", True)
    assert [column(path, "Label")[5] for path in (sitting.output, done.path)] == ["", "Billing"]
    assert sitting.export().path == sitting.output


@pytest.mark.parametrize(("name", "output"), [("a.b.CSV.gz", "a.b-sorted.csv"), ("old.xls", "old-sorted.xlsx")])
def test_the_default_output_is_beside_the_input(tmp_path, name, output):
    assert output_for(tmp_path / name) == tmp_path / output
