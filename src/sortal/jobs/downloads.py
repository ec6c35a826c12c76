"""What a person takes away from the review page."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from sortal.errors import InputError
from sortal.jobs.exporting import sorted_table
from sortal.jobs.labelling import Labelling, output_for
from sortal.jobs.remembering import Remembered
from sortal.jobs.summarising import write_summary
from sortal.reports.summaries import Question
from sortal.tables.writing import write_table

Download = Literal[
    "sorted.xlsx", "sorted.csv", "codebook.xlsx", "codebook.csv", "model.sortal", "summary.html", "summary.xlsx"
]


def download(labelling: Labelling, kind: Download, question: Question) -> tuple[str, bytes]:
    """A file's name and its content. `question` is for a summary."""
    name = f"{output_for(labelling.name).stem.removesuffix('-sorted')}-{kind}"
    with TemporaryDirectory() as folder, labelling.project.activity.doing(f"Preparing {name}"):
        _write(labelling, Path(folder, kind), question)
        return name, Path(folder, kind).read_bytes()


def _write(labelling: Labelling, path: Path, question: Question) -> None:
    project = labelling.project
    if path.stem == "summary":
        write_summary(labelling.results.summary(question), path)
    elif path.stem == "sorted":
        write_table([sorted_table(project).addition], path)
    elif path.stem == "codebook":
        project.labels.categories.codebook().save(path)
    elif fit := project.refitter.caught_up():
        Remembered(labelling.reading).keep_in(fit.learned.model)
        fit.learned.model.save(path)
    else:
        raise InputError(f"There is no model. {project.refitter.notice}")
