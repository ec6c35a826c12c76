import os

import numpy as np
import pytest

from sortal import storage
from sortal.files import replacing


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "out") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


def cached(name, value):
    return storage.cached_arrays(name, lambda: ({"a": np.full(100, value)}, {}))[0]["a"][0]


def test_the_cache_is_read_back_and_recomputed_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("SORTAL_CACHE", str(tmp_path))
    assert (cached("x", 1), cached("x", 2)) == (1, 1)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-1])
    assert cached("x", 3) == 3


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SORTAL_CACHE", str(tmp_path / "file/cache"))
    assert (cached("x", 1), cached("x", 2)) == (1, 2)


def test_a_full_cache_drops_what_was_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setenv("SORTAL_CACHE", str(tmp_path))
    monkeypatch.setattr(storage, "_CACHE_BYTES", 0)
    for number in range(8):
        cached(str(number), number)
        os.utime(next(tmp_path.glob(f"{number}.*")), (number, number))
    assert sorted(path.stem for path in tmp_path.iterdir()) == list("234567")
