"""What every `sortal study` command does with its report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from sortal.studies.report import Report

Folder = Annotated[Path, typer.Option("--output", "-o", help="The folder for the page, the charts and results.csv.")]


def deliver(report: "Report", folder: Path) -> None:
    """Print the main tables, and save everything."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, emoji=False, highlight=False)
    for table in report.headlines:
        columns = [
            Column(name, justify="right" if numeric else "left", overflow="fold")
            for name, numeric in zip(table.frame.columns, table.numeric_columns(), strict=True)
        ]
        shown = Table(*columns, title=table.title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
        for row in table.cells():
            shown.add_row(*row)
        console.print(shown)
    typer.echo(f"Wrote {report.save(folder)}", err=True)
