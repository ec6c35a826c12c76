"""Categories as people give them: a list, a file of names, or a table with descriptions and concepts."""

import csv
import os
from dataclasses import dataclass, replace

from sortal import limits
from sortal.errors import InputError, LimitError
from sortal.progress import log
from sortal.tables.columns import find_column
from sortal.tables.header import name_key
from sortal.tables.reading import read_table
from sortal.tables.streams import suffix_of
from sortal.tables.table import Table

_NAME_COLUMNS = ("name", "category", "label")
_SUFFIXES = (".txt", ".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".parquet")


@dataclass(frozen=True)
class Category:
    """`concept` is an id in the thesaurus. Either of the last two may be ""."""

    name: str
    description: str = ""
    concept: str = ""


def read_categories(given: str) -> list[Category]:
    """The categories in the file called `given` or, if there is none, in `given` itself, between commas."""
    is_file = os.path.exists(given) and not os.path.isdir(given)  # noqa: PTH110, PTH112  (Path raises on a long list)
    if is_file:
        categories = _from_file(given)
    elif "," not in given and suffix_of(given) in _SUFFIXES:
        raise InputError(f"There is no file {given!r}. Give --categories a file, or names with commas between them.")
    else:
        typed = given.encode(errors="surrogateescape").decode(errors="replace")  # as an ASCII locale passes it
        rows = csv.reader(typed.splitlines(), skipinitialspace=True)
        categories = [Category(name) for row in rows for name in row]
    distinct: dict[str, Category] = {}
    for category in categories:
        if key := name_key(category.name):
            first = distinct.setdefault(key, replace(category, name=category.name.strip(), description=""))
            description = f"{first.description}\n{category.description}".strip()
            distinct[key] = Category(first.name, description, first.concept or category.concept)
    if not distinct:
        raise InputError(f'There are no categories in {given!r}. Give them like --categories "billing, delivery".')
    if len(distinct) > limits.CATEGORIES:
        raise LimitError(f"There are {len(distinct):,} categories, and the limit is {limits.CATEGORIES:,}.")
    return list(distinct.values())


def _from_file(path: str) -> list[Category]:
    table = read_table(path, expected=_NAME_COLUMNS)
    if names := next(filter(None, (find_column(table, name) for name in _NAME_COLUMNS)), None):
        columns = [names, find_column(table, "description"), find_column(table, "concept")]
        if columns[1] is None and (unread := [name for name in table.frame.columns if name not in columns]):
            log.info(f"The column {unread[0]!r} of {path} was not read. Call it description if that is what it holds.")
        return [Category(*row) for row in zip(*(_cells(table, column) for column in columns), strict=True)]
    if table.frame.width > 1:
        raise InputError(
            f"{path} has no column called name; it has {', '.join(map(repr, table.frame.columns))}. "
            "Start it with the row: name,description"
        )
    is_bare = suffix_of(path) in (".csv", ".tsv", ".xlsx") and name_key(table.header[0]) != "categories"
    return [Category(name) for name in [*table.header[:is_bare], *_cells(table, table.frame.columns[0])]]


def _cells(table: Table, column: str | None) -> list[str]:
    return table.strings(column).str.strip_chars().to_list() if column else [""] * len(table.frame)
