"""`sortal evaluate`: how well a table's labels can be predicted."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

from sortal.cli.console import aligned, one_line, say
from sortal.cli.options import Input, Report, with_settings
from sortal.files import saved_as

if TYPE_CHECKING:
    from sortal.evaluation.assessment import Assessment
    from sortal.jobs.settings import Settings


@with_settings()
def command(
    path: Input,
    settings: "Settings",
    test: Annotated[
        str | None, Option(metavar="FILE", help="Test on this table's labelled rows. Default: cross-validate.")
    ] = None,
    model: Annotated[
        Path | None, Option("--model", metavar="MODEL", help="Score this saved model on the labelled rows of INPUT.")
    ] = None,
    report: Report = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Measure accuracy and F1 on labelled rows that the classifier has not seen, beside a TF-IDF baseline."""
    from sortal.jobs.evaluating import evaluate_file, evaluate_model

    if model and test:
        raise BadParameter("--model is tested on INPUT, so leave out --test.")
    evaluation = evaluate_model(model, path, settings, report) if model else evaluate_file(path, settings, test, report)
    print(json.dumps(evaluation.as_dict(), indent=2) if as_json else "\n".join(_lines(evaluation)))
    if report:
        say(f"Wrote the report to {saved_as(report)}.")


def _lines(evaluation: "Assessment") -> Iterator[str]:
    from sortal.reports.score_tables import INTERVALS, category_table, overall_table, untested_sentence

    if outcome := evaluation.outcome:
        yield f"{evaluation.headline()} {INTERVALS}"
        for table in (category_table, overall_table):
            yield ""
            yield from aligned(table(evaluation, outcome))
        yield ""
        yield from filter(None, [one_line(untested_sentence(evaluation))])
    yield evaluation.verdict()
    yield from evaluation.notes()
