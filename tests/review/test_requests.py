import io
import mimetypes
import os
import stat
import sys
import threading
import webbrowser
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

import openpyxl
import pytest

import sortal
from sortal import limits
from sortal.reports.summaries import Question
from sortal.server.browser import opened_in_browser

CSV = "Region,category,Comment\nNorth,A,My parcel is late\nSouth,B,The invoice is wrong\nSouth,B,A courier lost it\n"


@pytest.fixture
def client(open_bench, client_of):
    return client_of(open_bench())


def upload(client, name="in.csv", content=CSV, continuing=None):
    """The upload's id and name, and the start of its requests."""
    taken = client.post("uploads", params={"name": name}, content=content).json()
    opened = client.post(
        f"uploads/{taken['id']}/open", json={"choices": {"text": ["Comment"]}, "continuing": continuing}
    )
    return taken, f"tables/{opened.json()['status']['table']['sitting']}"


@pytest.mark.parametrize("path", ["/", "/status", "/secre/status", "/secrets/", "/é/uploads", "/page/main.js"])
def test_nothing_is_served_without_the_secret(client, path, tmp_path):
    assert client.get(f"http://localhost:8000{path}").status_code == 403
    assert client.post("http://localhost:8000/uploads?name=a.csv", content=CSV).status_code == 403
    assert not (tmp_path / "tables").exists()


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
def test_other_sites_pages_can_neither_read_nor_change_anything(client, headers, tmp_path):
    assert client.get("status", headers=headers).status_code == 403
    assert client.post("uploads?name=a.csv", content=CSV, headers=headers).status_code == 403
    assert not (tmp_path / "tables").exists()
    assert "frame-ancestors 'none'" in client.get("").headers["content-security-policy"]


def test_scripts_have_their_type_whatever_the_registry_says(client, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    types = [client.get(f"page/{name}").headers["content-type"] for name in ("main.js", "base.css")]
    assert types == ["text/javascript; charset=utf-8", "text/css; charset=utf-8"]
    assert client.get("page/..%5Creviewing.py").status_code == 404


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a command line is private")
def test_the_secret_is_not_on_the_browsers_command_line(monkeypatch):
    given, called = [], threading.Event()
    monkeypatch.setattr(webbrowser, "open", lambda address: (given.append(address), called.set()))
    with opened_in_browser("http://127.0.0.1:1/s3cret/"):
        assert called.wait(60)
        page = Path(urlsplit(given[0]).path)
        assert "s3cret" in page.read_text() and "s3cret" not in given[0]
        assert stat.S_IMODE(page.parent.stat().st_mode) == 0o700
    assert not page.exists()


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("C:\\Users\\Zoë\\My answers.CSV", "My answers.CSV"),
        ("\\\\server\\share\\..\\Q1: why?.csv", "Q1_ why_.csv"),
        ("../../con.csv", "_con.csv"),
        ("長" * 200 + ".csv. ", "長" * 40 + ".csv"),
    ],
)
def test_a_windows_path_becomes_a_name_that_windows_can_save(client, tmp_path, sent, kept):
    taken, table = upload(client, sent)
    assert (tmp_path / "tables" / taken["id"] / "input" / kept).read_text() == CSV
    name = unquote(
        client.post(f"{table}/downloads/codebook.csv", json={}).headers["content-disposition"].split("''")[1]
    )
    assert name == f"{kept[:-4]}-codebook.csv" == PureWindowsPath(name).name


def test_an_upload_is_previewed_kept_privately_and_opened_again(client, tmp_path):
    taken, table = upload(client)
    preview = client.post(f"uploads/{taken['id']}/preview", json={}).json()
    assert (preview["text"], preview["label"], preview["columns"][0]["samples"]) == (
        ["Comment"],
        "category",
        ["North", "South"],
    )
    assert client.get("status").json()["table"]["labelled"] == 0  # the person said that no column holds labels
    assert os.name != "posix" or stat.S_IMODE((tmp_path / "tables" / taken["id"]).stat().st_mode) == 0o700
    client.post(f"{table}/label", json={"row": 0, "categories": ["delivery"]})
    assert client.post(f"uploads/{taken['id']}/remove").status_code == 400

    client.post("close")
    assert "closed" in client.post(f"{table}/label", json={"row": 1, "categories": ["billing"]}).text
    (earlier,) = client.get("uploads").json()["tables"]
    assert client.post(f"uploads/{earlier['id']}/open", json=earlier).json()["status"]["table"]["labelled"] == 1

    upload(client, "next.csv", CSV + "North,A,Hello there\n", continuing=taken["id"])
    assert client.get("status").json()["table"]["labelled"] == 1
    client.post(f"uploads/{taken['id']}/remove")
    assert [each["name"] for each in client.get("uploads").json()["tables"]] == ["next.csv"]


def test_a_new_table_begins_with_the_labels_that_came_in_the_earlier_file_too(client):
    first = client.post("uploads?name=first.csv", content=CSV).json()["id"]
    opened = client.post(f"uploads/{first}/open", json={"choices": {"text": ["Comment"], "label": "category"}})
    table = f"tables/{opened.json()['status']['table']['sitting']}"
    client.post(f"{table}/codebook/change", json={"path": "B", "name": "money"})
    upload(client, "next.csv", "Comment\nThe invoice is wrong\nHello there\n", continuing=first)
    labelled = {each["path"]: each["labelled"] for each in client.get("status").json()["table"]["categories"]}
    assert labelled == {"billing": 0, "delivery": 0, "A": 0, "money": 1}


def test_a_failed_try_to_begin_with_earlier_work_leaves_none_of_it(client):
    first, second = (client.post("uploads?name=in.csv", content=CSV).json()["id"] for _ in range(2))
    opened = client.post(f"uploads/{first}/open", json={"choices": {"text": ["Comment"], "multi_label": ";"}})
    table = f"tables/{opened.json()['status']['table']['sitting']}"
    client.post(f"{table}/label", json={"row": 0, "categories": ["billing", "delivery"]})
    afresh = {"choices": {"text": ["Comment"]}}
    assert client.post(f"uploads/{second}/open", json=afresh | {"continuing": first}).status_code == 400
    assert client.post(f"uploads/{second}/open", json=afresh).json()["status"]["table"]["labelled"] == 0


def test_a_file_that_cannot_be_used_is_refused_and_leaves_no_copy(open_bench, client_of, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 100)
    with open_bench() as bench:
        client = client_of(bench)
        assert client.post("uploads?name=big.csv", content="x" * 101).status_code == 413
        taken = client.post("uploads?name=scan.pdf", content=b"%PDF-1.7\n\0\0").json()
        refusal = client.post(f"uploads/{taken['id']}/preview", json={})
        assert (refusal.status_code, "scan.pdf" in refusal.text) == (400, True)
        assert client.post("uploads/%2E%2E/remove").status_code in (400, 404)
    assert not any((tmp_path / "tables").iterdir())


def test_a_full_disk_is_reported(client, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    _, table = upload(client)
    monkeypatch.setattr(os, "fsync", full)
    response = client.post(f"{table}/label", json={"row": 0, "categories": ["delivery"]})
    assert (response.status_code, "Not saved: No space" in response.text) == (507, True)


def test_each_figure_has_its_quotes_and_rows_and_all_can_be_downloaded(client, tmp_path):
    _, table = upload(client)
    client.post(f"{table}/codebook/load?name=book.csv", content="name,description\ndelivery,Parcels and couriers\n")
    summary = client.post(f"{table}/summary", json={"by": ["Region"]}).json()
    assert (summary["categories"], summary["breakdowns"][1]["count"]) == (["delivery", "billing"], [[1, 1], [0, 1]])
    assert "no range is given" in summary["reliability"]
    behind = client.post(f"{table}/quotes", json={"breakdown": 1, "group": 1, "category": "delivery"}).json()
    assert behind["quotes"] == [{"number": 4, "text": "A courier lost it"}]
    assert client.post(f"{table}/listings", json={"among": behind["listing"]}).json()["count"] == 1

    def download(kind):
        return client.post(f"{table}/downloads/{kind}", json={"by": ["Region"]}).content

    assert b"By Region" in download("summary.html")
    assert openpyxl.load_workbook(io.BytesIO(download("summary.xlsx"))).sheetnames
    assert download("sorted.csv").splitlines()[1].startswith(b"North,A,My parcel is late,,delivery,")
    for kind in ("codebook.xlsx", "model.sortal"):
        (tmp_path / kind).write_bytes(download(kind))
    assert sortal.Codebook.read(tmp_path / "codebook.xlsx")["delivery"].description == "Parcels and couriers"
    assert sortal.load(tmp_path / "model.sortal").predict(["a late parcel"]).tolist() == ["delivery"]


def test_only_the_random_rows_correct_the_shares(start):
    sitting = start(
        [f"{word} {number}" for number in range(50) for word in ("invoice", "parcel", "parcel late")], fits=True
    )
    project = sitting.project
    with project.turn:
        for row in range(0, 120, 3):
            project.label([row], ["billing"])
    assert not sitting.results.summary(Question()).is_corrected
    with project.turn:
        while len(project.queue.sample()) < 50:
            row, _ = project.queue.next(project.queue.sample()[:0])
            project.label([row], ["delivery" if row % 3 else "billing"])
    shown = sitting.results.shown(Question())
    whole, at = shown["breakdowns"][0], shown["categories"].index("billing")
    assert whole["low"][at][0] <= 1 / 3 <= whole["high"][at][0]
    assert f"by {len(project.queue.sample())} rows that were drawn at random" in shown["reliability"]
