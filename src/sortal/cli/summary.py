"""`sortal summary`: from a sorted table to counts by group."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from sortal.cli.console import aligned, one_line, say
from sortal.cli.options import Input, with_reading
from sortal.files import saved_as

if TYPE_CHECKING:
    from sortal.reports.summaries import Summary
    from sortal.tables.table import Reading

_FINDINGS = 10


@with_reading()
def command(
    path: Input,
    reading: "Reading",
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Split by this column; for dates, add :day, :week, :month, :quarter or :year."),
    ] = None,
    sums: Annotated[
        list[str] | None, Option("--sum", metavar="COLUMN", help="Add up this column in each category.")
    ] = None,
    weight: Annotated[str | None, Option(metavar="COLUMN", help="The column of survey weights.")] = None,
    dates: Annotated[
        Literal["dmy", "mdy"] | None, Option(metavar="dmy|mdy", help="How to read a date such as 03/04/2026.")
    ] = None,
    output: Annotated[
        list[str] | None,
        Option("--output", "-o", metavar="FILE", help="Write a page (.html), a workbook (.xlsx) or a table (.csv)."),
    ] = None,
) -> None:
    """Count a sorted table's categories, by group or period, and say which differences are beyond chance."""
    from sortal.jobs.summarising import summarise_file
    from sortal.reports.summaries import Question

    summary = summarise_file(path, output or (), Question(by or (), sums or (), weight, dates, reading))
    if not output:
        print("\n".join(map(one_line, _lines(summary))))
    for sentence in (*summary.notices, summary.reliability):
        say(sentence)
    if files := [name for name in output or () if name != "-"]:
        say(f"Wrote the summary to {' and '.join(str(saved_as(name)) for name in files)}.")


def _lines(summary: "Summary") -> Iterator[str]:
    from sortal.reports.summaries import tables

    parts = [("", [tables.totals_table(summary), tables.sentiment_table(summary)], "")]
    parts += [
        (each.title, list(tables.group_tables(summary, each)), tables.omission(summary, each))
        for each in summary.breakdowns
    ]
    for title, grids, omission in parts:
        for grid in filter(None, grids):
            yield f"{title}: {grid.title[0].lower()}{grid.title[1:]}" if title else grid.title
            yield from aligned(grid)
            yield from filter(None, [grid.note])
            yield ""
        yield from [omission, ""] * bool(omission)
    yield from filter(None, [tables.verdict(summary)])
    yield from (f"- {finding.sentence}" for finding in summary.findings[:_FINDINGS])
    if (more := len(summary.findings) - _FINDINGS) > 0:
        yield f"The workbook lists {more:,} more."
