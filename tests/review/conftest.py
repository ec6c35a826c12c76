import csv
import threading
import time
from importlib import import_module
from pathlib import Path

import pytest
import uvicorn
from fastapi.testclient import TestClient

from sortal.annotation.activity import Activity
from sortal.annotation.project import Project
from sortal.annotation.worker import Worker
from sortal.jobs import labelling
from sortal.jobs.settings import Settings
from sortal.jobs.uploads import Uploads
from sortal.jobs.workbench import Workbench
from sortal.server.hosting import LOOPBACK, address_of, listen
from sortal.server.reviewing import review_app
from sortal.tables.table import Reading

TEXTS = ["The parcel is late", "Wrong invoice", "the parcel  is LATE", "", "Card charged (twice)", "Courier lost it"]


def settings_of(categories="billing,delivery", multi_label=None, **more):
    return Settings(Reading(multi_label=multi_label), categories, thesaurus=["none"], **{"encoder": "none"} | more)


@pytest.fixture
def one_process(monkeypatch):
    """Fits run in the calling thread. `test_command.py` tests the second process."""
    monkeypatch.setattr(Worker, "call", lambda _, work, *arguments: work(*arguments))
    monkeypatch.setattr(labelling, "try_recipe", lambda _: None)


@pytest.fixture
def table(tmp_path):
    """Writes in.csv. By default its second row has a label."""

    def table(texts=TEXTS, labels=None):
        labels = {"Wrong invoice": "Billing"} if labels is None else labels
        rows = [
            (f"{row:03}", ["North", "South"][row % 2], text, labels.get(text, "")) for row, text in enumerate(texts)
        ]
        with (tmp_path / "in.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("id", "Region", "text", "Label"), *rows])
        return tmp_path / "in.csv"

    return table


@pytest.fixture
def start(tmp_path, table, one_process):
    """Opens a sitting, after closing the one before. Unless `fits`, the classifier is left idle."""
    opened = []

    def start(texts=TEXTS, labels=None, output="out.csv", fits=False, **settings):
        while opened:
            opened.pop().close()
        with pytest.MonkeyPatch.context() as patch:
            if not fits:
                patch.setattr(Project, "start", lambda _: None)
            sitting = labelling.Labelling(table(texts, labels), tmp_path / output, settings_of(**settings), Activity())
        opened.append(sitting)
        return sitting

    yield start
    for sitting in opened:
        sitting.close()


@pytest.fixture
def open_bench(tmp_path, one_process):
    benches = []

    def open_bench(**settings):
        benches.append(Workbench(settings_of(**settings), Uploads(tmp_path / "tables")).__enter__())
        return benches[-1]

    yield open_bench
    for bench in benches:
        bench.__exit__()


@pytest.fixture
def client_of():
    return lambda bench: TestClient(review_app(bench, "secret"), base_url="http://localhost:8000/secret/")


@pytest.fixture
def labels_of():
    return lambda sitting: sitting.project.refitter.snapshot().cells(sitting.project.labels.multi_label)


@pytest.fixture
def until():
    def until(condition):
        deadline = time.monotonic() + 120
        while not (found := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return found

    return until


@pytest.fixture(scope="session")
def driving():
    """The benchmark's helpers for running the command and Chromium."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2])
        return import_module("benchmarks.review")


@pytest.fixture
def serve(open_bench, table, tmp_path):
    """Serves a table of `texts`, or the start page for None, and gives the workbench and the address."""
    servers = []

    def serve(texts, fits=True, **settings):
        bench = open_bench(**settings)
        if texts:
            with pytest.MonkeyPatch.context() as patch:
                if not fits:
                    patch.setattr(Project, "start", lambda _: None)
                sitting = bench.open_file(table(texts, {}), tmp_path / f"out{len(servers)}.csv")
            if fits:
                sitting.project.refitter.caught_up()
        listener = listen(LOOPBACK, 0)
        servers.append(uvicorn.Server(uvicorn.Config(review_app(bench, "secret"), log_level="warning", ws="none")))
        threading.Thread(target=servers[-1].run, args=[[listener]], daemon=True).start()
        return bench, f"{address_of(listener)}/secret/"

    yield serve
    for server in servers:
        server.should_exit = True
