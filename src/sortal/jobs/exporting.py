"""Writing out a table that is being labelled, with no loss of what a person has typed into an earlier export."""

import hashlib
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from sortal.annotation.fitting import Snapshot
from sortal.annotation.journal import Journal
from sortal.annotation.project import Project
from sortal.annotation.refitting import Fit
from sortal.files import keeping_earlier, numbered_names, saved_as, seems_locked
from sortal.jobs.answers import Tally, with_answers
from sortal.tables.table import Addition
from sortal.tables.writing import write_table


class Sorted(NamedTuple):
    """The table with its labels and answers. `fit` and `tally` are None if nothing can be sorted yet."""

    addition: Addition
    label_column: str
    snapshot: Snapshot
    fit: Fit | None
    tally: Tally | None


class Export(NamedTuple):
    """`remark` says why the file has another name than was asked for."""

    path: Path
    revision: int
    tally: Tally | None
    remark: str


def sorted_table(project: Project) -> Sorted:
    """Waits for the fit that the page's counts will come from."""
    fit, examples = project.refitter.caught_up(), project.examples
    snapshot = fit.snapshot if fit else project.refitter.snapshot()
    columns, tally = [_label_column(project, snapshot)], None
    if fit:
        answers, categories, tally = fit.learned.answers, fit.learned.model.categories, Tally()
        separator = project.recipe.separator
        columns.extend(with_answers(examples.table, examples.text_columns, answers, categories, separator, tally).added)
    return Sorted(Addition(examples.table, pl.DataFrame(columns)), columns[0].name, snapshot, fit, tally)


def export(project: Project, output: Path) -> Export:
    table, journal = sorted_table(project), project.labels.journal
    with project.activity.doing("Writing the table"):
        names = chain([output], numbered_names(output))
        target = next(name for name in names if not name.exists() or _can_replace(name, output, journal))
        with keeping_earlier(None if target.name in journal.exports else target):  # it may hold someone's work
            write_table([table.addition], target)
    path, remark = saved_as(target), ""
    if path != output:
        why = "has been edited by hand" if is_edited(output, journal) else "is open in another program"
        remark = f"{output.name} {why}, so it was left as it is."
    sha256 = _sha256(path)
    with project.turn:
        journal.note_export(path.name, sha256, table.snapshot.revision)
    return Export(path, table.snapshot.revision, table.tally, remark)


def is_edited(path: Path, journal: Journal) -> bool:
    """Whether a file has changed since it was exported."""
    try:
        return path.name in journal.exports and journal.exports[path.name][0] != _sha256(path)
    except OSError:  # it is gone, or locked
        return False


def _can_replace(path: Path, output: Path, journal: Journal) -> bool:
    return (path == output or path.name in journal.exports) and not seems_locked(path) and not is_edited(path, journal)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _label_column(project: Project, snapshot: Snapshot) -> pl.Series:
    """The file's own labels as typed, and the person's. A separator alone means none of the categories."""
    table, name, separator = project.examples.table, project.examples.label_column, project.recipe.separator or ""
    cells: list[Any] = [None] * len(snapshot.rows)
    if name is None:
        taken = {column.lower() for column in table.frame.columns}
        name = next(each for each in ("label", "sortal_label", "sortal_sortal_label") if each not in taken)
    else:
        cells = table.strings(name).str.replace_all("\n", separator or "\n", literal=True).replace("", None).to_list()
    for row, (code, given) in enumerate(zip(snapshot.rows["code"].tolist(), project.labels.in_file, strict=True)):
        if (label := snapshot.names[code]) != given or cells[row] is None:
            cells[row] = None if label is None else separator.join(label) or separator
    return pl.Series(name, cells, pl.String)
