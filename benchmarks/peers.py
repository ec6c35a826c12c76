"""Peers that need torch. They run under the Python that SORTAL_PEER_PYTHON names, which has `pip install setfit`."""

import atexit
import json
import os
import subprocess
from functools import cache
from pathlib import Path

from benchmarks.harness import Ratio, figure

PYTHON = os.environ.get("SORTAL_PEER_PYTHON")
_SCRIPT = Path(__file__).parents[1] / "scripts/run_peers.py"


@cache
def _process():
    """One for all the benchmarks, since importing torch takes longer than most of them."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([PYTHON, "-E", _SCRIPT], text=True, **pipes)
    atexit.register(process.communicate)
    return process


def peer_seconds(job, threads, *arguments):
    """The time of a function of scripts/run_peers.py. What it says goes to stderr."""
    print(json.dumps([job, threads, *arguments]), file=_process().stdin, flush=True)
    return float(_process().stdout.readline())


def against(what, ours, peer_name, measure):
    return Ratio(what, ours, peer_name, measure()) if PYTHON else figure(what, f"{ours:.3g} s; set SORTAL_PEER_PYTHON")


def against_minilm(what, ours, texts, one_in, threads):
    sample = texts[::one_in]
    name = f"sentence-transformers' MiniLM, only encoding them (one in {one_in} timed, and scaled)"
    return against(what, ours, name, lambda: peer_seconds("encode", threads, sample) * len(texts) / len(sample))
