"""Whole commands, each in a process of its own, on banking77's short questions, without the encoder."""

import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl

from benchmarks.classifier import both_fitted, split_of
from benchmarks.harness import Ratio, benchmark, figure, seconds

SORTAL = "from sortal.cli import main; main()"
# Linux keeps a process's peak memory in VmHWM.
SORTAL_PEAK = """
import re, sys
from sortal.cli import run
assert run(sys.argv[1:]) == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
POLARS_AND_FASTTEXT = r"""
import sys, fasttext, numpy as np, polars as pl
model, table = fasttext.load_model(sys.argv[1]), pl.read_csv(sys.argv[2], infer_schema=False)
labels, chances = model.predict(table["text"].str.to_lowercase().str.replace_all(r"\W+", " ").to_list())
predicted = pl.Series([each[0] for each in labels]).str.strip_prefix("__label__")
table.with_columns(predicted=predicted, confidence=np.concatenate(chances).round(3)).write_csv(sys.argv[3])
"""


@cache
def _scratch():
    return TemporaryDirectory()


def scratch(name):
    return Path(_scratch().name, name)


@cache
def questions(count):
    """A CSV file of ids, dates and texts. Each text ends in its own number, so that no two are the same."""
    texts = pl.Series(split_of("banking77").test_texts).sample(count, with_replacement=True, shuffle=True, seed=0)
    table = texts.to_frame("text").with_row_index("id")
    table = table.select("id", date=pl.lit("2025-03-03"), text=pl.format("{} #{}", "text", "id"))
    table.write_csv(path := scratch(f"{count}.csv"))
    return path


@cache
def models():
    ours, peer, _ = both_fitted("banking77")
    ours.save(scratch("model.sortal"))
    peer.save_model(str(scratch("model.bin")))
    python(SORTAL, "predict", scratch("model.sortal"), questions(10))  # compiles the kernels
    return scratch("model.sortal"), scratch("model.bin")


def python(program, *arguments):
    return subprocess.run([sys.executable, "-c", program, *arguments], check=True, capture_output=True).stdout


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak


def cost(*arguments, program=SORTAL_PEAK):
    start = time.perf_counter()
    peak = python(program, *arguments, "-o", scratch("out.csv")).split()[-1]
    return Cost(time.perf_counter() - start, int(peak) * 1024 / 1e6)


@benchmark
def command_start():
    arguments = "predict", models()[0], questions(10), "-o", scratch("out.csv")
    ours, theirs = seconds(lambda: python(SORTAL, *arguments)), seconds(lambda: python("import sklearn.svm"))
    yield Ratio(
        "`sortal predict`, `encoder=None`, ten rows, whole process", ours, '`python -c "import sklearn.svm"`', theirs
    )


@benchmark
def command_million():
    (model, peer), table, output = models(), questions(1_000_000), scratch("out.csv")
    ours = seconds(lambda: python(SORTAL, "predict", model, table, "-o", output), 1)
    theirs = seconds(lambda: python(POLARS_AND_FASTTEXT, peer, table, output), 1)
    job = "`sortal predict`, `encoder=None`, a million rows, CSV to CSV, with `because`"
    yield Ratio(job, ours, "polars and fastText, explaining nothing", theirs)


@benchmark
def command_memory():
    small, large = (cost("predict", models()[0], questions(count)).megabytes for count in (100_000, 1_000_000))
    job = "`sortal predict`, `encoder=None`, peak memory at 100,000 and a million rows"
    yield figure(job, f"{small:,.0f} and {large:,.0f} MB")
    names = ",".join(sorted({*split_of("banking77").labels}))
    peak = cost("classify", questions(1_000_000), "--categories", names, "--encoder", "none").megabytes
    yield figure("`sortal classify --encoder none`, peak memory on a million rows", f"{peak:,.0f} MB")
