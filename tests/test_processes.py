import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import numba
import polars as pl
import pytest

from sortal import kernels
from sortal.errors import SortalError
from sortal.kernels import in_threads, kernel
from sortal.tables.reading import read_table
from sortal.text.strings import as_texts

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")


def doubled(number):
    return 2 * number


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_kernel_is_compiled_again_and_replaced(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    kernel(doubled)(1)
    (entry,) = tmp_path.rglob(f"*.{suffix}")
    os.truncate(entry, 20)
    assert kernel(doubled)(2) == 4
    assert (mended := kernel(doubled))(3) == 6
    assert mended.stats.cache_hits


def test_kernels_compile_where_numba_has_dropped_its_private_option(monkeypatch):
    monkeypatch.setattr(kernels, "CPUTargetOptions", object)
    assert "_nrt" not in kernel(doubled, _nrt=False).targetoptions


@posix_only
def test_ctrl_c_waits_for_no_thread_and_starts_no_more_work():
    release, begun, before = threading.Event(), [], set(threading.enumerate())
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)

    def inner(item):
        begun.append(item)
        if item == (1, 0):
            os.kill(os.getpid(), signal.SIGINT)
        assert release.wait(30)

    with pytest.raises(KeyboardInterrupt):
        in_threads(lambda outer: in_threads(inner, [(outer, step) for step in range(9)], 1), range(9), 2)
    signal.signal(signal.SIGINT, usual)
    workers = set(threading.enumerate()) - before
    assert workers
    release.set()
    for worker in workers:
        worker.join()
    assert set(begun) <= {(0, 0), (1, 0)}


@posix_only
def test_ctrl_c_ends_a_command_that_is_deep_in_compiled_code(tmp_path):
    program = """if True:
        import hashlib, signal, sortal.cli
        from sortal.files import replacing
        def run(_):
            with replacing("out.csv"):
                print(flush=True)
                hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sortal.cli.run = run
        sortal.cli.main()"""
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.2)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(30) == 130
        finally:
            process.kill()
    assert not list(tmp_path.iterdir())


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_reads_a_polars_column_and_is_told_how_to_read_a_file(tmp_path):
    def child():
        assert as_texts(column).tolist() == ["late", ""]
        with pytest.raises(SortalError, match="spawn"):
            read_table(path)

    (path := tmp_path / "a.csv").write_text("text\nlate\n")
    as_texts(column := pl.Series(["late", None]))
    read_table(path)
    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(30)
    assert process.exitcode == 0


def test_a_processor_without_avx2_is_told_what_to_install():
    program = """if True:
        import importlib.util, pathlib, sys, collections, sortal.cli
        path = pathlib.Path(importlib.util.find_spec("polars").origin).with_name("_cpu_check.py")
        spec = importlib.util.spec_from_file_location("polars._cpu_check", path)
        spec.loader.exec_module(check := sys.modules.setdefault(spec.name, importlib.util.module_from_spec(spec)))
        check._read_cpu_flags = lambda: {"avx2": False}
        check.check_cpu_flags = lambda _, real=check.check_cpu_flags: real("+avx2")
        sortal.cli.main()"""
    outcome = subprocess.run([sys.executable, "-c", program, "classify", "a.csv"], capture_output=True, text=True)
    assert outcome.returncode == 1
    assert outcome.stderr.splitlines()[-1].endswith('pip install "polars[rtcompat]"')
