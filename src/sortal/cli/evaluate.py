"""`sortal evaluate`: how well a table's labels can be predicted."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sortal.cli.console import count_of, one_line, say
from sortal.cli.options import Input, Report, with_settings
from sortal.files import saved_as

if TYPE_CHECKING:
    import polars as pl

    from sortal.evaluation.evaluation import Evaluation
    from sortal.jobs.settings import Settings


@with_settings()
def command(
    path: Input,
    settings: "Settings",
    test: Annotated[
        str | None, Option(metavar="FILE", help="Test on this table's labelled rows. Default: cross-validate.")
    ] = None,
    report: Report = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Measure accuracy and F1 on labelled rows that the classifier has not seen, beside a TF-IDF baseline."""
    from sortal.jobs.evaluating import evaluate_file

    evaluation = evaluate_file(path, settings, test, report)
    print(json.dumps(evaluation.as_dict(), indent=2) if as_json else "\n".join(_lines(evaluation)))
    if report:
        say(f"Wrote the report to {saved_as(report)}.")


def _lines(evaluation: "Evaluation") -> Iterator[str]:
    from sortal.reports.score_tables import INTERVALS, category_table, overall_table

    if outcome := evaluation.outcome:
        yield f"Tested on {count_of(len(outcome.rows), 'labelled text')}, by {evaluation.method}. {INTERVALS}"
        for table in (category_table, overall_table):
            yield ""
            yield from _aligned(table(evaluation, outcome))
        yield ""
    yield evaluation.verdict()
    yield from evaluation.notes()


def _aligned(frame: "pl.DataFrame") -> Iterator[str]:
    rows = [list(map(one_line, row)) for row in (frame.columns, *frame.rows())]
    first, *widths = (min(50, max(map(len, column))) for column in zip(*rows, strict=True))
    for name, *figures in rows:
        yield "  ".join([name.ljust(first), *map(str.rjust, figures, widths)])
