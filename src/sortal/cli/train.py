"""`sortal train`: learn once, to sort other files later."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sortal.cli.console import count_of, summarise
from sortal.cli.options import Input, with_settings
from sortal.files import saved_as

if TYPE_CHECKING:
    from sortal.jobs.settings import Settings


@with_settings()
def command(
    path: Input,
    settings: "Settings",
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="Where to save the model.")],
) -> None:
    """Learn from a table as `classify` does, and save the model."""
    from sortal.jobs.sorting import train_on_file

    tally = train_on_file(path, output, settings)
    summarise(f"Saved {saved_as(output)}, learned from {count_of(tally.rows, 'row')}:", tally, "(unlabelled)")
