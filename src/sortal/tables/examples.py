"""The texts and labels in a table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from sortal.errors import InputError
from sortal.files import StrPath
from sortal.progress import log
from sortal.tables.columns import columns_after_answers, earlier_answers, find_columns, listed, text_columns, texts_of
from sortal.tables.corrections import correction_of, find_edits
from sortal.tables.label_cells import label_key, labels_in
from sortal.tables.labels import label_columns, note_unread_labels, spelled_labels, typed_labels
from sortal.tables.reading import read_table
from sortal.tables.table import Reading, Table


@dataclass(frozen=True)
class Examples:
    """texts : one string per row of `table`, "" where blank, without HTML and quoted mail
    labels : per row a string, or a list of them for multi-label, or None; None itself if no row has a label.
        Corrections in an earlier output's `predicted` are among them.
    """

    table: Table
    text_columns: list[str]
    label_columns: list[str]
    texts: pl.Series
    labels: list[Any] | None

    @property
    def typed_texts(self) -> pl.Series:
        """The texts as they are in the file."""
        return texts_of(self.table, self.text_columns, as_typed=True)

    @property
    def label_column(self) -> str | None:
        """The column that has the labels, if they are all in one."""
        is_one = len(self.label_columns) == 1 and self.label_columns[0] in self.table.frame.columns
        return self.label_columns[0] if is_one else None


def read_examples(
    path: StrPath,
    reading: Reading | None = None,
    categories: Iterable[str] = (),
    *,
    needs_labels: bool = False,
    is_one_of_several: bool = False,
) -> Examples:
    """A file's texts and labels, with a line that says what was read.

    An earlier output that `is_one_of_several` files need not have the columns of labels that were asked for.
    """
    names, table = list(map(str, categories)), read_table(path, reading)
    if is_one_of_several and reading and earlier_answers(table):
        blanks = {name: pl.lit("") for name in reading.labels if not find_columns(table, name)}
        table = replace(table, frame=table.frame.with_columns(**blanks), header=[*table.header, *blanks])
    examples = examples_of(table, reading, names)
    if needs_labels and examples.labels is None:
        name = examples.table.name
        raise InputError(f"{name} has no labels. Put some in a column called label, or name one with --label.")
    log.info(_description(examples, names))
    if names and not examples.label_columns:
        note_unread_labels(examples.table, examples.text_columns, names)
    return examples


def examples_of(table: Table, reading: Reading | None = None, categories: Iterable[str] = ()) -> Examples:
    """A table's texts and labels. A label typed several ways takes its spelling in `categories`, or its commonest."""
    reading = reading or Reading()
    columns = text_columns(table, reading)
    texts = texts_of(table, columns)
    if not texts.str.contains(r"\S").any():
        raise InputError(f"{table.name} has no texts: the column {columns[0]!r} is empty. Choose one with --text.")
    table, labelled, labels = _labelled(table, reading, columns, list(map(str, categories)))
    return Examples(table, columns, labelled, texts, labels)


def with_labels_as(examples: Examples, categories: Iterable[Any]) -> Examples:
    """Labels are read as strings. Here those that spell one of `categories`, such as a number, become it."""
    named = {str(name): name for name in categories}
    labels = [
        [named.get(each, each) for each in label] if isinstance(label, list) else named.get(label, label)
        for label in examples.labels or ()
    ]
    return replace(examples, labels=labels or None)


def without_teachers_answers(examples: Examples) -> Examples:
    """For a test. If an earlier output's `predicted` was named as the labels, the teacher's rows have none."""
    table, earlier = examples.table, earlier_answers(examples.table, examples.text_columns)
    marks = [name for name in columns_after_answers(table, examples.text_columns) if name.endswith("answered_by")]
    if not (examples.labels and marks and earlier[0] in examples.label_columns):
        return examples
    taught = set((table.strings(marks[-1]) == "teacher").arg_true()) - set(table.corrections)
    if taught:
        log.warning(f"Rows that the teacher answered are no test, so their labels are left out: {len(taught):,}.")
    return replace(examples, labels=[None if row in taught else label for row, label in enumerate(examples.labels)])


def with_corrections(table: Table, reading: Reading, texts: Sequence[str], categories: Iterable[str]) -> Table:
    """`table` with its `corrections`, for a job that has no use for its labels."""
    if not find_edits(table, texts, ()):
        return table
    return _labelled(table, replace(reading, multi_label=reading.multi_label or ";"), texts, list(categories))[0]


def source_of(table: Table) -> str:
    """The file's name, with each choice that was made in finding the table in it."""
    first, last = table.header_row, (table.header_row or 0) + len(table.subheader)
    rows = f"rows {first}-{last}" if table.subheader else f"row {first}"
    header = "no header" if first == 0 else f"header in {rows}" if last > 1 else ""
    choices = ", ".join(filter(None, [table.part, header]))
    return f"{table.name} ({choices})" if choices else table.name


def _labelled(
    table: Table, reading: Reading, texts: Sequence[str], categories: Sequence[str]
) -> tuple[Table, list[str], list[Any] | None]:
    known, separator = {label_key(name) for name in categories}, reading.multi_label
    columns = label_columns(table, reading, texts, known)
    own = typed_labels(table, columns, reading, known)
    known |= {label_key(label) for row in set(own) for label in row or ()}
    edits = {row: edit for row, edit in find_edits(table, texts, known).items() if edit.stands(own[row])}
    rows = own.copy()
    for row, edit in edits.items():
        rows[row] = labels_in(edit.cell, separator, known)
    labels = spelled_labels(rows, table, columns, reading, categories)
    corrections = {}
    for row, edit in edits.items():
        label = labels[row] if labels else None
        cell = separator.join(label) if separator and label else label
        corrections[row] = correction_of(cell or edit.cell, own[row])
    return replace(table, corrections=corrections), columns, labels


def _description(examples: Examples, categories: Sequence[str]) -> str:
    def count(number: int, one: str, many: str = "") -> str:
        return f"{number:,} {one if number == 1 else many or one + 's'}"

    table, labels = examples.table, [label for label in examples.labels or () if label is not None]
    names = {*categories, *(name for label in labels for name in ([label] if isinstance(label, str) else label))}
    parents = {name[:at] for name in names for at in range(len(name)) if name.startswith(" > ", at)}
    parts = [count(len(table.frame), "row"), f"texts in {listed(examples.text_columns)}"]
    if own := len(labels) - len(table.corrections):
        parts.append(f"{count(own, 'label')} in {listed(examples.label_columns)}")
    if table.corrections:
        parts.append(f"{count(len(table.corrections), 'correction')} in 'predicted' taken as labels")
    if not labels:
        parts.append("no labels")
    if names:
        parts.append(count(len(names - parents), "category", "categories"))
    return f"Read {source_of(table)}: {', '.join(parts)}."
