"""The labels that a person has given some rows of a sorted table."""

from collections import Counter

import polars as pl

from sortal.codebook import levels_of
from sortal.reports.summaries.coding import split_names
from sortal.tables.columns import earlier_answers
from sortal.tables.corrections import find_edits
from sortal.tables.label_cells import label_key, labels_in, spellings
from sortal.tables.labels import label_columns, typed_labels
from sortal.tables.table import Reading, Table

_LOOKED_AT = 5_000  # rows, to tell what a column is


def find_labels(table: Table, reading: Reading, guessed: pl.Series | None) -> pl.Series | None:
    """Each row's labels with the separator, or ";", between them; null if it has none. `guessed` is `predicted`."""
    separator = reading.multi_label
    names = [] if guessed is None else split_names(guessed.unique().drop_nulls(), separator)
    categories = sorted({name for each in names for name in each})
    known = set(map(label_key, categories))
    columns = label_columns(table, reading, reading.text, known)
    if guessed is not None and not reading.labels:
        is_plain = len(columns) > 1 and earlier_answers(table)
        columns = [name for name in columns if is_plain or _names_ours(table, name, separator, categories)]
        columns = columns or _copied_into(guessed, table)
    if not columns or (guessed is not None and len(columns) == 1 and (table.strings(columns[0]) == "").all()):
        return None
    rows = typed_labels(table, columns, reading, known)
    for row, edit in find_edits(table, reading.text, known).items():
        if rows[row] and edit.stands(rows[row]):
            rows[row] = labels_in(edit.cell, separator, known)
    counts = Counter(name for each in rows if each for name in each)
    spelling = spellings(counts, categories)
    cells = {each: (separator or ";").join(map(spelling.__getitem__, each)) for each in set(rows) if each is not None}
    return pl.Series(columns[0], [cells.get(each) for each in rows], pl.String)  # type: ignore[arg-type]


def _names_ours(table: Table, column: str, separator: str | None, categories: list[str]) -> bool:
    """A column called "category" may be the shop's own, and have nothing to do with ours."""
    known = {label_key(level) for name in categories for level in (name, *levels_of(name))}
    cells = table.strings(column)
    typed = [labels_in(cell, separator or ";", known) for cell in cells.filter(cells != "").head(_LOOKED_AT)]
    return 2 * sum(label_key(levels_of(each[0])[0]) in known for each in typed if each) > len(typed)


def _copied_into(guessed: pl.Series, table: Table) -> list[str]:
    """A labelled row keeps its label, so a column that is blank in places and `guessed` elsewhere was `--label`."""
    for name in table.frame.columns[: table.frame.columns.index(guessed.name)]:
        if (cells := table.frame[name].head(_LOOKED_AT)).dtype == pl.String:
            is_filled = cells.fill_null("") != ""
            agreeing = (is_filled & cells.eq_missing(guessed.head(_LOOKED_AT))).sum()
            if not is_filled.all() and agreeing > 0.9 * int(is_filled.sum()):
                return [name]
    return []
