"""What the benchmarks share: their registry, their data and their clock."""

import csv
import gzip
import time
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"
BENCHMARKS = {}
scale = 1


@dataclass
class Ratio:
    """Seconds for one job, ours and a peer's."""

    what: str
    ours: float
    peer_name: str
    peer: float

    def __str__(self):
        times = f"{self.ours:.3g} s | {self.peer_name} | {self.peer:.3g} s"
        return f"| {self.what} | {times} | {self.peer / self.ours:.{1 if self.peer >= self.ours else 2}f} |"


def figure(what, value):
    """A row that has no peer."""
    return f"| {what} | {value} | | | |"


def sized(count):
    """`count`, or less in a trial run."""
    return max(2, round(count * scale))


def benchmark(function):
    """Register a generator of `Ratio`s, or of `figure`s and other plain lines."""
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
