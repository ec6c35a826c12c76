"""The texts and labels in a table."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import polars as pl

from sortal.errors import InputError
from sortal.files import StrPath
from sortal.progress import log
from sortal.tables.columns import label_column, text_columns, texts_of
from sortal.tables.header import name_key
from sortal.tables.reading import read_table
from sortal.tables.table import FORMULA, Reading, Table, as_strings


@dataclass(frozen=True)
class Examples:
    """texts : one string per row of `table`, "" where blank
    labels : per row a string, or a list of them for multi-label, or None; None itself if no row has a label
    """

    table: Table
    text_columns: list[str]
    label_column: str | None
    texts: pl.Series
    labels: list[Any] | None


def read_examples(
    path: StrPath, reading: Reading | None = None, categories: Iterable[str] = (), *, needs_labels: bool = False
) -> Examples:
    """A file's texts and labels. A label typed several ways takes its spelling in `categories`, or its commonest."""
    reading = reading or Reading()
    table = read_table(path, reading)
    columns = text_columns(table, reading)
    texts = texts_of(table, columns)
    if not texts.str.contains(r"\S").any():
        raise InputError(f"{table.name} has no texts: the column {columns[0]!r} is empty. Choose one with --text.")
    column = label_column(table, reading, columns)
    labels = _labels(table.frame[column], reading.multi_label, categories) if column else None
    if needs_labels and labels is None:
        raise InputError(f"{table.name} has no labels. Put some in a column called label, or name one with --label.")
    return Examples(table, columns, column, texts, labels)


def _labels(cells: pl.Series, separator: str | None, categories: Iterable[str]) -> list[Any] | None:
    is_list = cells.dtype in (pl.List, pl.Array)
    if is_list and not separator:
        raise InputError(f"The column {cells.name!r} has lists of labels. Add --multi-label ';' to use them.")
    if is_list:
        lists = cells.cast(pl.List(pl.String)).list.drop_nulls()
    else:
        cells = as_strings(cells).str.strip_chars().replace("", None)
        cells = cells.str.replace(f"^'({FORMULA})", "$1")  # the apostrophe that kept it text in a CSV file
        lists = cells.str.split(separator) if separator else cells
    typed = (lists.explode() if separator else lists).drop_nulls().str.strip_chars()
    spelling = _spellings(Counter(dict(typed.filter(typed != "").rename("typed").value_counts().rows())), categories)
    if not spelling:
        return None
    if not separator:
        return [spelling.get(label) for label in lists.to_list()]
    return [
        row
        if row is None
        else list(dict.fromkeys(spelling[label] for label in map(str.strip, row) if label in spelling))
        for row in lists.to_list()
    ]


def _label_key(label: str) -> str:
    return name_key(label).removesuffix(".")


def _spellings(counts: Counter[str], categories: Iterable[str]) -> dict[str, str]:
    """Each label as typed, with the spelling that stands for it."""
    groups, given = defaultdict(list), {_label_key(name): name for name in categories}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        groups[_label_key(label)].append(label)
    spelling = {label: given.get(key, labels[0]) for key, labels in groups.items() for label in labels}
    if merged := [f"{label!r} as {chosen!r}" for label, chosen in spelling.items() if label != chosen]:
        more = f" and {len(merged) - 8:,} more" if len(merged) > 8 else ""
        log.warning(f"Merged spellings of the same label: read {', '.join(merged[:8])}{more}.")
    return spelling
