"""Categories as people give them: names with commas between them, a file of names, or a table."""

import csv
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from sortal.errors import InputError
from sortal.files import StrPath
from sortal.progress import log
from sortal.tables.columns import find_column
from sortal.tables.header import name_key
from sortal.tables.reading import read_table
from sortal.tables.streams import suffix_of
from sortal.tables.table import INPUT_SUFFIXES, Addition, Table
from sortal.tables.writing import check_table_output, write_table

_NAME_COLUMNS = ("name", "category", "label")


def is_category_file(given: str) -> bool:
    """Whether the value of --categories names a file, rather than the categories themselves."""
    if os.path.exists(given) and not os.path.isdir(given):  # noqa: PTH110, PTH112  (Path raises on a long list)
        return True
    if "," not in given and suffix_of(given) in (".txt", *INPUT_SUFFIXES):
        raise InputError(f"There is no file {given!r}. Give --categories a file, or names with commas between them.")
    return False


def typed_names(given: str) -> list[str]:
    typed = given.encode(errors="surrogateescape").decode(errors="replace")  # as an ASCII locale passes it
    typed = re.sub(r'("[^"]*")|[，、،]', lambda found: found[1] or ",", typed)  # other scripts' commas
    return _distinct((name for row in csv.reader(typed.splitlines(), skipinitialspace=True) for name in row), given)


def read_category_rows(path: StrPath, columns: Sequence[str]) -> list[dict[str, str]]:
    """A row for each category, with its cells in those of `columns` that the file has. The first is the name."""
    table = read_table(path, expected=_NAME_COLUMNS)
    if names := next(filter(None, (find_column(table, name) for name in _NAME_COLUMNS)), None):
        found = {column: find_column(table, column) for column in columns} | {columns[0]: names}
        if not found["description"] and (
            unread := [name for name in table.frame.columns if name not in found.values()]
        ):
            log.info(f"The column {unread[0]!r} of {path} was not read. Call it description if that is what it holds.")
        cells = {column: _cells(table, own) for column, own in found.items() if own}
        rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
        _distinct(cells[columns[0]], path)
        return [row for row in rows if name_key(row[columns[0]])]
    if table.frame.width > 1:
        raise InputError(
            f"{path} has no column called name; it has {', '.join(map(repr, table.frame.columns))}. "
            "Start it with the row: name,description"
        )
    is_bare = table.header_row is not None and name_key(table.header[0]) != "categories"
    listed = [*table.header[:is_bare], *_cells(table, table.frame.columns[0])]
    return [{columns[0]: name} for name in _distinct(listed, path)]


def write_category_rows(path: StrPath | None, columns: Mapping[str, list[Any]]) -> None:
    check_table_output(path, [])
    frame = pl.DataFrame(columns, strict=False).cast({pl.Null: pl.String})
    write_table([Addition(Table.of("the codebook", frame[:, :1]), frame[:, 1:])], path)


def _distinct(names: Iterable[str], source: StrPath) -> list[str]:
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(name_key(name), name.strip())
    if found := [name for key, name in spellings.items() if key]:
        return found
    raise InputError(f'There are no categories in {str(source)!r}. Give them like --categories "billing, delivery".')


def _cells(table: Table, column: str) -> list[str]:
    return table.strings(column).str.strip_chars().to_list()
