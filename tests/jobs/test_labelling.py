import csv
import os
import threading
import time

import openpyxl
import pytest
from fastapi.testclient import TestClient

from sortal.annotation.journal import Decision, Journal
from sortal.errors import InputError, ThesaurusError
from sortal.jobs.labelling import Labelling
from sortal.jobs.refitting import Refitter
from sortal.jobs.settings import Settings
from sortal.server.reviewing import review_app
from sortal.tables.table import Reading

TEXTS = ["The parcel is late", "Wrong invoice", "the parcel  is LATE", "", "Card charged (twice)", "Courier lost it"]
SETTINGS = Settings(categories="billing,delivery", thesaurus=["none"])


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Opens a sitting, with any fit run in this process. The page's own tests use the second one."""
    monkeypatch.setattr(Refitter, "_call", lambda _, work, *arguments: work(*arguments))

    def start(texts=TEXTS, settings=SETTINGS, output="out.csv"):
        rows = [(f"{row:03}", text, "Billing" * (text == TEXTS[1])) for row, text in enumerate(texts)]
        with (tmp_path / "in.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("id", "text", "Label"), *rows])
        return Labelling(tmp_path / "in.csv", tmp_path / output, settings)

    return start


def client_of(labelling):
    return TestClient(review_app(labelling), base_url="http://localhost:8000")


def test_each_open_text_is_offered_once_and_its_copies_get_its_label(start):
    labelling, offered = start(), []
    while card := labelling.next_card():
        offered.append(card.row)
        labelling.label(card.row, [" DELIVERY "])
    assert sorted(offered) in ([0, 4, 5], [2, 4, 5])
    assert labelling.ledger.cells() == ["delivery", "billing", "delivery", None, "delivery", "delivery"]


def test_a_restart_resumes_even_if_the_rows_have_moved(start):
    first = start()
    first.label(0, ["lost post"])
    first.skip(4)
    first.label(1, ["delivery"])
    second = start(TEXTS[::-1])
    assert second.ledger.cells() == [None, None, None, "lost post", "delivery", "lost post"]
    assert second.next_card().row == 0
    assert second.undo().label == ("billing",)
    assert [second.undo().row, second.undo().row] == [1, 3]
    assert start().progress()["categories"] == [("billing", 1, 0), ("delivery", 0, 0)]


def test_a_line_cut_short_by_a_crash_costs_no_other(tmp_path):
    path, decisions = tmp_path / "journal", [Decision("label", text, ("a}",)) for text in "xyz"]
    Journal(path).add(decisions[0])
    line = path.read_bytes()
    for cut in range(len(line) - 1):
        path.write_bytes(line + line[:cut])
        Journal(path).add(decisions[2])
        assert Journal(path).decisions == decisions[::2]


def test_another_file_is_not_taken_for_a_journal(tmp_path):
    (tmp_path / "journal").write_text("my notes\n")
    with pytest.raises(InputError, match="Line 1"):
        Journal(tmp_path / "journal")


def test_a_label_that_cannot_reach_the_disk_is_not_confirmed(start, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    labelling = start()
    monkeypatch.setattr(os, "fsync", full)
    response = client_of(labelling).post("/label", json={"row": 0, "categories": ["delivery"]})
    assert (response.status_code, labelling.progress()["labelled"]) == (507, 1)
    assert "Not saved: No space" in response.text


def test_keys_are_answered_while_a_fit_runs(start, monkeypatch):
    with start() as labelling:
        began, may_end, fit = threading.Event(), threading.Event(), Refitter.fit
        monkeypatch.setattr(Refitter, "fit", lambda *each: (began.set(), may_end.wait(60), fit(*each))[-1])
        labelling.label(0, ["delivery"])
        assert began.wait(60)
        labelling.label(4, ["cards"])
        assert dict(labelling.next_card().choices)["cards"] is None
        assert labelling.progress()["fitting"]
        may_end.set()
        while labelling.progress()["fitting"]:
            time.sleep(0.02)
        assert dict(labelling.next_card().choices)["cards"] > 0


def test_the_export_has_the_labels_beside_the_answers(start, tmp_path):
    labelling = start(output="out.xlsx")
    labelling.label(5, ["=lost"])
    labelling.export()
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    header, *rows = sheet.values
    assert header == ("id", "text", "Label", "predicted", "confidence", "because", "review")
    assert [row[2] for row in rows] == [None, "Billing", None, None, None, "=lost"]
    assert (rows[5][0], rows[5][3], sheet["C7"].data_type) == ("005", "=lost", "s")
    assert not labelling.finish()


def test_labelling_can_start_with_no_categories(start, tmp_path):
    with start(TEXTS[4:], Settings(thesaurus=["none"])) as labelling:
        assert "two categories" in labelling.progress()["notice"]
        labelling.label(0, ["cards"])
        assert labelling.export() is None
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == "000,Card charged (twice),cards"


def test_a_fault_that_no_label_can_mend_stops_the_start(start, tmp_path):
    (tmp_path / "broken.ttl").write_text("not turtle")
    with pytest.raises(ThesaurusError), start(settings=Settings(thesaurus=[str(tmp_path / "broken.ttl")])):
        pass


def test_several_categories_or_none_are_exported_so_that_they_read_back(start, tmp_path):
    settings = Settings(Reading(multi_label=";"), "billing,delivery", thesaurus=["none"])
    labelling = start(settings=settings)
    labelling.label(0, ["delivery", "billing"])
    labelling.label(4, [])
    labelling.export()
    assert settings.read(tmp_path / "out.csv").labels == labelling.ledger.cells()
    assert labelling.ledger.cells()[::4] == [["delivery", "billing"], []]


def test_search_finds_every_word_as_typed_in_any_case(start):
    search = start().search
    assert [found["row"] for found in search("late PARCEL")["rows"]] == [0, 2]
    assert search("(twice")["rows"] == [{"row": 4, "text": TEXTS[4], "label": None}]
    assert search(".*")["count"] == search(" ")["count"] == 0


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://shop.example"},
        {"Origin": "http://localhost:9000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "shop.example:8000"},
    ],
)
def test_other_sites_pages_can_neither_read_nor_change_anything(start, headers):
    labelling = start()
    client = client_of(labelling)
    assert client.get("/card", headers=headers).status_code == 403
    assert client.post("/label", json={"row": 0, "categories": ["x"]}, headers=headers).status_code == 403
    assert not labelling.ledger.journal.path.exists()
    assert "frame-ancestors 'none'" in client.get("/").headers["content-security-policy"]


@pytest.mark.parametrize(
    ("row", "categories"), [(-1, ["a"]), (6, ["a"]), (0, []), (0, ["a", "b"]), (0, [" "]), (0, ["a\x1b"])]
)
def test_a_bad_label_is_refused_and_not_saved(start, row, categories):
    labelling = start()
    assert client_of(labelling).post("/label", json={"row": row, "categories": categories}).status_code == 400
    assert not labelling.ledger.journal.path.exists()


def test_a_label_that_looks_like_a_formula_is_exported_as_text_and_read_back_the_same(start):
    labelling = start()
    labelling.label(0, ["-late"])
    labelling.label(4, ["'fraud'"])
    labelling.export()
    assert ",'-late," in labelling.output.read_text()
    assert SETTINGS.read(labelling.output).labels == ["-late", "billing", "-late", None, "'fraud'", None]
