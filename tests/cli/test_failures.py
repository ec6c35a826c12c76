import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

SORTAL = [sys.executable, "-c", "from sortal.cli import main; main()"]
MANY_ROWS = b"The courier lost my parcel\n" * 100_000
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("classify a.csv", "no categories"),
        ("classify a.csv --categories billing", "only one category"),
        ("classify a.csv --categories a,b --text Body", "no column 'Body'"),
        ("classify a.csv --categories codes.csv", "99999999-n"),
        ("classify a.csv --categories codes.csv --thesaurus none", "99999999-n"),
        ("classify a.csv --categories fees,vans --thesaurus lost.ttl", "lost.ttl"),
        ("classify a.csv --categories fees,vans --language klingon", "klingon"),
        ("classify a.csv --method latent --other rest", "--other does not work"),
        ("classify a.csv --method bayes", "'bayes' is not one of"),
        ("classify a.csv --min-confidence 80", "--min-confidence"),
        ("classify a.csv --catgories a,b", "--categories"),
        ("classify lost.csv --categories fees,vans", "lost.csv: No such file"),
        ("classify a.csv --categories fees,vans -o a.csv", "also an input"),
        ("classify a.csv --categories codes.csv -o codes.csv", "also an input"),
        ("classify a.csv --categories fees,vans --report out.csv", "both the table and the report"),
        ("classify", "Missing argument"),
        ("train a.csv --categories fees,vans -o a.csv", "also an input"),
        ("predict a.csv a.csv", "not a sortal model"),
        ("predict MODEL ragged.csv", "Row 3"),
        ("explain lost.sortal late", "lost.sortal: No such file"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(command, tickets_model, line, message):
    Path("a.csv").write_text("text\nThe invoice is wrong\nThe parcel is late\n")
    Path("ragged.csv").write_text("id,text\n1,late\n2,late, again\n")
    Path("codes.csv").write_text("name,concept\nfees,\nvans,99999999-n\n")
    Path("out.csv").write_text("an earlier result")
    before, arguments = files("."), [tickets_model if word == "MODEL" else word for word in line.split()]
    outcome = command(*arguments, *([] if "-o" in arguments or "explain" in arguments else ["-o", "out.csv"]))
    (said,) = [said for said in outcome.err.splitlines() if not said.startswith(("Compiling", "Read"))]
    assert outcome.status in (1, 2)
    assert said.startswith("sortal: ")
    assert message in said
    assert files(".") == before


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_run_leaves_the_earlier_output_whole(tmp_path, tickets_model, stop):
    (output := tmp_path / "out.csv").write_text("an earlier result")
    with subprocess.Popen(
        [*SORTAL, "predict", tickets_model, "-", "-o", output],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background job ignores it
    ) as process:
        while not any(path.stat().st_size for path in tmp_path.glob(".*")):
            process.stdin.write(MANY_ROWS)
            time.sleep(0.1)
        process.send_signal(getattr(signal, stop))
        _, said = process.communicate()
    assert process.returncode in (128 + getattr(signal, stop), -getattr(signal, stop))
    assert b"Traceback" not in said
    assert output.read_text() == "an earlier result"
    assert stop == "SIGKILL" or list(files(tmp_path)) == ["out.csv"]


@posix_only
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet", "out.jsonl.gz"])
def test_a_full_disk_leaves_the_earlier_output_whole(command, examples, tickets_model, name):
    import resource

    assert command("predict", tickets_model, examples / "tickets.csv", "-o", name).status == 0
    before, unlimited = files("."), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, unlimited[1]))
    try:
        outcome = command("predict", tickets_model, examples / "tickets.csv", "-o", name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
    _, said = outcome.err.splitlines()
    assert outcome.status == 1
    assert name in said
    assert "File too large" in said
    assert files(".") == before


@posix_only
def test_a_closed_pipe_ends_the_run_quietly(tmp_path, tickets_model):
    (tmp_path / "a.txt").write_bytes(MANY_ROWS)
    arguments = [*SORTAL, "predict", tickets_model, tmp_path / "a.txt"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"text,predicted")
        process.stdout.close()
        assert [line for line in process.stderr if not line.startswith((b"Compiling", b"Reading"))] == []
