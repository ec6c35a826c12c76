"""`sortal classify`: the main job."""

from typing import TYPE_CHECKING

from sortal.cli.console import say, summarise_sorting
from sortal.cli.options import Columns, Input, MinConfidence, Output, Report, with_settings
from sortal.files import saved_as

if TYPE_CHECKING:
    from sortal.jobs.settings import Settings


@with_settings()
def command(
    path: Input,
    settings: "Settings",
    output: Output = None,
    min_confidence: MinConfidence = 0.0,
    columns: Columns = False,
    report: Report = None,
) -> None:
    """Sort a table's rows into categories, from their names, from labelled rows, or both."""
    from sortal.jobs.sorting import classify_file

    summarise_sorting(classify_file(path, output, settings, min_confidence, report, columns), output)
    if report:
        say(f"Wrote the report to {saved_as(report)}.")
