import csv
import io
from pathlib import Path
from typing import NamedTuple

import pytest

from sortal.cli import run

EXAMPLES = Path(__file__).parents[2] / "examples"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out, newline="")))


@pytest.fixture
def command(capsysbinary, tmp_path, monkeypatch):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        status = run(list(map(str, arguments)))
        return Outcome(status, *(stream.decode() for stream in capsysbinary.readouterr()))

    return command


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def tickets_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tickets.sortal"
    assert run(["train", str(EXAMPLES / "tickets-labelled.csv"), "-o", str(path)]) == 0
    return path
