"""What the commands that take a corpus share: their options, and what a study does with its report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from sortal.theses.report import Report

Folder = Annotated[
    Path,
    typer.Option(
        "--output", "-o", metavar="FOLDER", file_okay=False, help="The folder for the page, the charts and results.csv."
    ),
]
Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA", help="A table or folder of texts; or Reuters-21578 or 20 Newsgroups, as archive or folder."
    ),
]
Test = Annotated[str | None, typer.Option(metavar="FILE", help="Test texts, read as DATA is.")]
Only = Annotated[
    str | None, typer.Option(metavar="NAMES|FILE", help="Use only these categories, with commas between them.")
]


def category_names(option: str | None) -> list[str]:
    from sortal.jobs.settings import read_categories

    return [] if option is None else [category.name for category in read_categories(option)]


def check_folder(folder: Path, *inputs: str | None) -> None:
    """Refuse, before the long work, a folder that cannot be made, or whose results would replace an input."""
    from sortal.tables.writing import check_output

    check_output(folder / "results.csv" if folder.is_dir() else folder, inputs)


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
        if table.note:
            console.print(table.note, end="\n\n")
    typer.echo(f"Wrote {report.save(folder)}", err=True)
