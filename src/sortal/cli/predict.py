"""`sortal predict`: sort a file of any size with a saved model."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from sortal.cli.console import summarise_sorting
from sortal.cli.options import Input, ModelFile, Output, with_reading

if TYPE_CHECKING:
    from sortal.tables.table import Reading

Least = Annotated[
    float | None,
    Option(
        min=0, max=1, metavar="0..1", help="Leave rows with less confidence without a category. Default: as trained."
    ),
]
Columns = Annotated[
    bool | None,
    Option("--columns/--no-columns", help="Add a column of 0 and 1 for each category. Default: as trained."),
]


@with_reading(without=("label",))
def command(
    model: ModelFile,
    path: Input,
    reading: "Reading",
    output: Output = None,
    min_confidence: Least = None,
    columns: Columns = None,
) -> None:
    """Sort a table of any size with a saved model, which remembers the columns and options it was trained with."""
    from sortal.jobs.sorting import predict_file

    summarise_sorting(predict_file(model, path, output, reading, min_confidence, columns), output)
