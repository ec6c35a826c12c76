"""A summary of a million sorted rows, beside polars reading and grouping them. Each is a process of its own."""

import polars as pl

from benchmarks.commands import SORTAL, python, scratch
from benchmarks.harness import Ratio, benchmark, seconds, sized, suite_rows

ROWS = 1_000_000
OPTIONS = "--by", "Region", "--by", "Date:month", "--sum", "Amount"
POLARS = """
import sys, polars as pl
table = pl.read_csv(sys.argv[1], try_parse_dates=True)
groups = table.group_by("Region", pl.col("Date").dt.truncate("1mo"), "predicted")
groups.agg(pl.len(), pl.sum("Amount")).write_csv(sys.argv[2])
"""


def sorted_table():
    rows = pl.DataFrame(suite_rows("banking77")).sample(sized(ROWS), with_replacement=True, shuffle=True, seed=0)
    luck = [pl.int_range(len(rows)).hash(seed) % 100_000 for seed in range(3)]
    return rows.select(
        "text",
        Region=pl.format("Region {}", luck[0] % 8),
        Date=pl.date(2026, 1, 1) + pl.duration(days=luck[1] % 365),
        Amount=luck[2] / 100,
        predicted="label",
        confidence=0.9,
        because=pl.lit("card, payment"),
        review=None,
    )


@benchmark
def summary():
    sorted_table().write_csv(path := scratch("sorted.csv"))
    ours = seconds(lambda: python(SORTAL, "summary", path, *OPTIONS, "-o", scratch("summary.csv")))
    peer = seconds(lambda: python(POLARS, path, scratch("grouped.csv")))
    yield Ratio("Summarise a million rows by region and month", ours, "polars alone", peer)
