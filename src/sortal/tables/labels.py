"""A table's labels as people keep them: in one column, in several, or as a column of marks for each category."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import polars as pl

from sortal.errors import InputError
from sortal.progress import log
from sortal.tables.columns import (
    columns_after_answers,
    earlier_answers,
    find_column,
    find_columns,
    listed,
    required_columns,
)
from sortal.tables.header import ANSWER_COLUMNS, LABEL_NAMES, name_key
from sortal.tables.label_cells import Labels, label_key, labels_in, spellings
from sortal.tables.table import Reading, Table, as_cells, as_strings

Rows = list[Labels | None]

_ANNOTATIONS = ("annotations", "cats", "accept")  # Label Studio, spaCy and Prodigy
_PERHAPS_LABELS = ("labels", "categories", "class")
_YES, _NO = ["1", "1.0", "x", "✓", "✔", "true", "yes", "y"], ["0", "0.0", "false", "no", "n"]
_PERHAPS_BLANK = ("na", "n/a", "#n/a", "nan", "null", "<na>", "\\n", "?", "-", "-1")
_MANY_NEW_LABELS, _MANY_NEW_PHRASES, _PHRASE_WORDS = 500, 100, 4
_LOOKED_AT = 50  # cells, to tell what a column is


def label_columns(table: Table, reading: Reading, texts: Sequence[str], known: Collection[str]) -> list[str]:
    """The columns that were asked for, or else those that plainly hold labels. `known` are keys of categories."""
    if reading.labels:
        return required_columns(table, reading.labels, "--label")
    own = [name for name in table.frame.columns if name not in texts]
    named = [column for name in LABEL_NAMES if (column := find_column(table, name)) in own and column]
    if named and (table.strings(named[0]) != "").any():
        return named[:1]
    if annotated := [name for name in own if name in _ANNOTATIONS and table.frame[name].dtype.is_nested()]:
        return annotated[:1]
    ours = columns_after_answers(table, texts)
    marked = [
        name for name in own if label_key(_marked_name(name)) in known and name not in ours and _is_marks(table, name)
    ]
    if len(marked) > 1:
        return marked
    for name in _PERHAPS_LABELS:
        if columns := [column for column in find_columns(table, name) if column in own]:
            rows = _joined([_column_labels(table, column, reading.multi_label, known) for column in columns])
            counts = _counts(rows)
            if not known or 2 * sum(counts[label] for label in counts if label_key(label) in known) > counts.total():
                return columns
            if counts:
                log.info(f"The column {columns[0]!r} was not read as labels. If it holds them, give --label {name}.")
    return named[:1]


def note_unread_labels(table: Table, texts: Sequence[str], categories: Sequence[str]) -> None:
    """Name any column that mostly holds the `categories`. It may be another tool's guesses, so it is not read."""
    known, ours = set(map(label_key, categories)), {*texts, *earlier_answers(table, texts)}
    ours.update(name for name in columns_after_answers(table, texts) if name.startswith(("level_", "sentiment")))
    for column in (cells for cells in table.frame if cells.dtype == pl.String and cells.name not in ours):
        cells = column.filter(column != "").head(_LOOKED_AT).str.head(200)
        if 2 * sum(label_key(cell) in known and not cell.isdecimal() for cell in cells) > len(cells):
            name = column.name
            log.info(f'The column {name!r} was not read as labels. If it holds them, give --label "{name}".')


def typed_labels(table: Table, columns: Sequence[str], reading: Reading, known: Collection[str]) -> Rows:
    """Each row's labels as they are spelled: None if it is unlabelled, and empty for "none of them"."""
    if not columns:
        return [None] * len(table.frame)
    if len(columns) > 1 and all(_is_marks(table, name) for name in columns):
        rows = _joined([_marked(table, name) for name in columns])
    else:
        rows = _joined([_column_labels(table, name, reading.multi_label, known) for name in columns])
    blanks = _blanks(set(_counts(rows)), reading.unlabelled, known)
    if blanks:
        kept = {row: tuple(label for label in row if label not in blanks) or None for row in set(rows) if row}
        rows = [kept[row] if row else row for row in rows]
    for row in (*_rejected(table), *_repeated_headers(table)):
        rows[row] = None
    return rows


def spelled_labels(
    rows: Rows, table: Table, columns: Sequence[str], reading: Reading, categories: Sequence[str]
) -> list[Any] | None:
    """Per row a string, or a list of them for multi-label, or None; None itself if no row has a label."""
    if not (counts := _counts(rows)):
        return None
    _refuse_free_text(counts, {label_key(name) for name in categories}, columns)
    spelling = spellings(counts, categories)
    spelled = {row: list(dict.fromkeys(map(spelling.__getitem__, row))) for row in set(rows) if row is not None}
    if reading.multi_label:
        return [None if row is None else spelled[row].copy() for row in rows]
    if several := {row for row, labels in spelled.items() if len(labels) > 1}:
        first = next(place for place, row in enumerate(rows) if row in several)
        raise InputError(
            f"Row {table.row_numbers[first]:,} of {table.name} has several labels: {listed(rows[first] or ())}. "
            "Add --multi-label ';' to use them."
        )
    return [spelled[row][0] if row else None for row in rows]


def _column_labels(table: Table, column: str, separator: str | None, known: Collection[str]) -> Rows:
    cells = as_strings(as_cells(table.cells(column))).fill_null("")
    if column in table.merged:
        tops = np.arange(len(cells))
        for first, last in table.merged[column]:
            tops[first : last + 1] = first
        cells = cells.gather(tops)
    labels = {cell: labels_in(cell, separator, known) for cell in cells.unique(maintain_order=True)}
    if "[]" in labels and "" in labels:  # the unlabelled rows are written another way
        labels["[]"] = ()
    return list(map(labels.__getitem__, cells.to_list()))


def _marks(table: Table, column: str) -> pl.Series:
    return table.strings(column).str.strip_chars().str.to_lowercase()


def _is_marks(table: Table, column: str) -> bool:
    return bool(_marks(table, column).is_in([*_YES, *_NO, ""]).all())


def _marked_name(column: str) -> str:
    """pandas calls the column of marks for billing `label_billing`."""
    return re.sub(r"(?i)^(?:labels?|category)_(?=.)", "", column)


def _marked(table: Table, column: str) -> Rows:
    labels: dict[str, Labels | None] = {
        "": None,
        **dict.fromkeys(_YES, (_marked_name(column),)),
        **dict.fromkeys(_NO, ()),
    }
    return list(map(labels.__getitem__, _marks(table, column).to_list()))


def _joined(columns: Sequence[Rows]) -> Rows:
    if len(columns) == 1:
        return columns[0]
    rows = list(zip(*columns, strict=True))
    filled = {row: [labels for labels in row if labels is not None] for row in set(rows)}
    joined = {row: sum(parts, ()) if parts else None for row, parts in filled.items()}
    return [joined[row] for row in rows]


def _counts(rows: Rows) -> Counter[str]:
    counts: Counter[str] = Counter()
    for labels, count in Counter(rows).items():
        for label in labels or ():
            counts[label] += count
    return counts


def _blanks(labels: set[str], given: str | None, known: Collection[str]) -> set[str]:
    """The labels that mean "unlabelled". Among classes numbered from 0, -1 does; but -1, 0, 1 may be a scale."""
    if given is not None:
        return {label for label in labels if label_key(label) == label_key(given)}
    keys = {label_key(label) for label in labels}
    doubtful = sorted(label for label in labels if (key := label_key(label)) in _PERHAPS_BLANK and key not in known)
    minus_one = {label for label in doubtful if label_key(label) == "-1"}
    if minus_one and any(key.startswith("-") for key in keys - {"-1"}):
        doubtful = [label for label in doubtful if label not in minus_one]
    elif minus_one and (keys - {"-1"} <= set(known) if known else not keys <= {"-1", "0", "1"}):
        log.warning("Took the label -1 for unlabelled. If it is a category, name it in --categories.")
        return minus_one
    for label in doubtful:
        typed = label if label.lstrip("-").isalnum() else f'"{label}"'  # a shell would act on \N, ? or <NA>
        log.warning(f"Took the label {label!r} for a category. If it means unlabelled, give --unlabelled={typed}.")
    return set()


def _rejected(table: Table) -> list[int]:
    """In yes-or-no annotation, a row has the label that was offered, and `answer` says whether it was right."""
    if "answer" not in (keys := list(map(name_key, table.frame.columns))):
        return []
    answers = _marks(table, table.frame.columns[keys.index("answer")])
    if not answers.is_in(["accept", "reject", "ignore", ""]).all():
        return []
    if rows := answers.is_in(["reject", "ignore"]).arg_true().to_list():
        log.info(f"Rows whose 'answer' is reject or ignore count as unlabelled: {len(rows):,}.")
    return rows


def _repeated_headers(table: Table) -> list[int]:
    """Exports that were pasted together have their header again among the rows."""
    if not table.header_row or table.frame.width < 2:
        return []
    rows = pl.int_range(len(table.frame), eager=True)
    for cells, name in zip(table.frame, table.header, strict=True):
        if name not in ANSWER_COLUMNS:
            rows = rows.filter(as_strings(cells.gather(rows)).fill_null("").str.strip_prefix("\ufeff") == name)
    return rows.to_list()


def _refuse_free_text(counts: Counter[str], known: Collection[str], columns: Sequence[str]) -> None:
    new = [label for label in counts if label_key(label) not in known]
    is_prose = sum(len(label.replace(">", "").split()) for label in new) >= _PHRASE_WORDS * len(new)
    if len(new) > (_MANY_NEW_PHRASES if is_prose else _MANY_NEW_LABELS) and len(new) > 0.8 * counts.total():
        raise InputError(
            f"The column {listed(columns)} has {len(new):,} different labels in {counts.total():,} cells, such as "
            f"{new[0][:60]!r}, so it looks like free text or ids. Rename it, or choose another with --label. "
            "If they are categories, list them in --categories."
        )
