"""`sortal predict`: sort a file of any size with a saved model."""

from typing import TYPE_CHECKING

from sortal.cli.console import summarise_sorting
from sortal.cli.options import Input, MinConfidence, ModelFile, Output, with_reading

if TYPE_CHECKING:
    from sortal.tables.table import Reading


@with_reading(without=("label",))
def command(
    model: ModelFile, path: Input, reading: "Reading", output: Output = None, min_confidence: MinConfidence = 0.0
) -> None:
    """Sort a table of any size with a saved model."""
    from sortal.jobs.sorting import predict_file

    summarise_sorting(predict_file(model, path, output, reading, min_confidence), output)
