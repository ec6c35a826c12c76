"""`sortal review` as a process, and its second process."""

import csv
import os
import signal

import httpx
import pytest

from sortal.annotation.activity import Activity
from sortal.annotation.worker import Worker
from sortal.cli import run
from sortal.errors import SortalError
from sortal.progress import log


def label(address, row, category):
    with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
        table = client.get("status").json()["table"]
        client.post(f"tables/{table['sitting']}/label", json={"row": row, "categories": [category]}).raise_for_status()


def test_a_kill_loses_nothing_a_second_run_is_refused_and_ctrl_c_exports(driving, table, tmp_path, capsys):
    folder = tmp_path / "Zoë's files" / "C:\\Users\\me" if os.name == "posix" else tmp_path
    folder.mkdir(parents=True, exist_ok=True)
    path = table().rename(folder / "my tickets.csv")
    arguments = [str(path), "--categories", "billing,delivery", "--thesaurus", "none", "--encoder", "none"]
    with driving.reviewing(*arguments) as (process, address):
        assert address.startswith("http://127.0.0.1:")
        label(address, 0, "delivery")
        assert run(["review", *arguments]) == 1
        assert "in use by another" in capsys.readouterr().err
        process.kill()
        process.stderr.read()  # ends only once the fitting process has gone too
    with driving.reviewing(*arguments) as (process, again):
        assert again.split("/")[3] != address.split("/")[3]
        label(again, 4, "billing")
        process.send_signal(signal.SIGINT)
        assert "Sorted 6 rows" in process.stderr.read()
    with (folder / "my tickets-sorted.csv").open(encoding="utf-8") as file:
        assert [row["Label"] for row in csv.DictReader(file)] == ["delivery", "Billing", "delivery", "", "billing", ""]


def test_a_fault_that_no_label_can_mend_stops_the_start(table, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(Worker, "call", lambda _, work, *arguments: work(*arguments))
    (tmp_path / "broken.ttl").write_text("not turtle")
    assert run(["review", str(table()), "--thesaurus", str(tmp_path / "broken.ttl")]) == 1
    assert "broken.ttl" in capsys.readouterr().err
    assert run(["review", "-o", "out.csv"]) == 2


def test_the_second_process_reports_its_progress_notices_and_end(caplog):
    worker, activity, shares = Worker(), Activity(), []
    log.addFilter(note := lambda _: shares.append(activity.tasks[0].share) or True)
    try:
        with activity.doing("Working"):
            program = "from sortal.progress import *\nfor each in track('ab', '', 2): log.warning(each)"
            worker.call(exec, program, {})
        assert (shares, caplog.messages, activity.tasks) == ([0, 0.5], ["a", "b"], [])
        with pytest.raises(ZeroDivisionError):
            worker.call(divmod, 1, 0)
        with pytest.raises(SortalError, match="labels are safe"):
            worker.call(os._exit, 1)
        assert worker.call(divmod, 7, 2) == (3, 1)
    finally:
        log.removeFilter(note)
        worker.close()
