"""What the benchmarks share: their registry, their data and their clock."""

import csv
import gzip
import time
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"
BENCHMARKS = {}


@dataclass
class Ratio:
    """Seconds for one job, ours and a peer's. `target` is how many times as fast we aim to be."""

    what: str
    ours: float
    peer_name: str
    peer: float
    target: float | None = None

    def __str__(self):
        ratio = self.peer / self.ours
        verdict = "" if self.target is None else f"{self.target:g}{'' if ratio >= self.target else ', missed'}"
        return f"| {self.what} | {self.ours:.3g} s | {self.peer_name} | {self.peer:.3g} s | {ratio:.1f} | {verdict} |"


def benchmark(function):
    """Register a generator of `Ratio`s, or of plain lines for figures that have no peer."""
    BENCHMARKS[function.__name__] = function
    return function


def seconds(work, repeats=3):
    """The shortest of `repeats` runs of `work()`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def suite_rows(name, split=None):
    """The rows of one set of the few-label suite, as dictionaries; `split` is "pool" or "test"."""
    csv.field_size_limit(1 << 30)
    (path,) = (SHARED / "suite").rglob(f"{name}.csv.gz")
    with gzip.open(path, "rt", encoding="utf-8", newline="") as stream:
        return [row for row in csv.DictReader(stream) if split in (None, row["split"])]
