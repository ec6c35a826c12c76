"""`sortal train`: learn once, to sort other files later."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sortal.cli.console import count_of, summarise
from sortal.cli.options import Columns, MinConfidence, with_settings
from sortal.files import saved_as

if TYPE_CHECKING:
    from sortal.jobs.settings import Settings


@with_settings()
def command(
    paths: Annotated[
        list[str], Argument(metavar="INPUT...", help="Tables of texts, such as earlier outputs with corrections.")
    ],
    settings: "Settings",
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="Where to save the model.")],
    min_confidence: MinConfidence = 0.0,
    columns: Columns = False,
) -> None:
    """Learn from one table or several as `classify` does, and save the model."""
    from sortal.jobs.training import train_on_files

    tally = train_on_files(paths, output, settings, min_confidence, columns)
    summarise(f"Saved {saved_as(output)}, learned from {count_of(tally.rows, 'row')}:", tally, "(unlabelled)")
