import os
import stat
from pathlib import Path

import pytest

from sortal.files import replacing, saved_as
from sortal.tables.writing import check_output


def write(path, text):
    with replacing(path) as temporary:
        temporary.write_text(text)


@pytest.mark.parametrize(("name", "other"), [("out.xlsx", "out-3.xlsx"), ("out.csv.gz", "out-3.csv.gz")])
def test_a_locked_file_is_saved_under_a_free_name(tmp_path, monkeypatch, caplog, name, other):
    def replace(source, target, real=os.replace):
        if Path(target).name == name:
            raise PermissionError(13, "Access is denied")
        real(source, target)

    write(path := tmp_path / name, "first")
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        write(path, "second")
        write(path, "third")
    assert (path.read_text(), saved_as(path).name, saved_as(path).read_text()) == ("first", other, "third")
    assert all(part in caplog.messages[-1] for part in (name, other, "Excel"))
    write(path, "fourth")
    assert saved_as(path) == path
    assert len(list(tmp_path.iterdir())) == 3


def test_an_output_that_is_open_in_excel_is_reported_before_the_work(tmp_path, caplog):
    (tmp_path / "out.xlsx").touch()
    check_output(tmp_path / "out.xlsx", [])
    assert not caplog.text
    (tmp_path / "~$out.xlsx").touch()
    check_output(tmp_path / "out.xlsx", [])
    assert "open in Excel" in caplog.text


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
@pytest.mark.parametrize("mode", [0o600, 0o640])
def test_the_temporary_file_is_never_more_readable_than_what_it_replaces(tmp_path, mode):
    (path := tmp_path / "out.csv").touch()
    path.chmod(mode)
    with replacing(path) as temporary:
        assert stat.S_IMODE(temporary.stat().st_mode) & ~mode == 0
    assert stat.S_IMODE(path.stat().st_mode) == mode
