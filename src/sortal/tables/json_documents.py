"""The rows in a whole JSON document: an array, an array under a key, or one of pandas' layouts."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from sortal.errors import InputError
from sortal.tables.header import Head, Hints, distinct_names, name_key
from sortal.tables.header_search import find_head

_SPACE = re.compile(r"\s*")
_DEEPEST = 4


def is_json_lines(start: bytes) -> bool:
    """Whether a file starts with a whole object on one line, and goes on."""
    return bool(re.match(rb"\s*\{[^\n]*\}[ \t\r]*\n\s*\S", start))


def document_as_lines(document: str, name: str, expected: Collection[str], key: str | None) -> tuple[bytes, str | None]:
    """The rows as JSON Lines, and where they were if under a key. `key` chooses among several."""
    values, found = list(_values(document, name)), None
    if all(isinstance(value, list) for value in values):
        rows = [row for value in values for row in value]
    elif len(values) == 1 and isinstance(values[0], dict):
        rows, found = _rows_in(values[0], name, expected, key)
    else:
        rows = values
    if all(isinstance(row, str | None) for row in rows):
        rows = [{"text": row} for row in rows]
    elif all(isinstance(row, list) for row in rows):
        rows = _named(rows, expected)
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode(errors="backslashreplace"), found


def _named(rows: list[list[Any]], expected: Collection[str]) -> list[dict[str, Any]]:
    """Rows of bare cells, as a sheet's API gives them. The first may have the columns' names."""
    hints = Hints(expected)
    start = [["" if cell is None else str(cell) for cell in row] for row in rows[: hints.sample_size]]
    head = find_head(start, hints)
    header = start[0] if head == Head(0, 1) and _is_list_of(rows[0], str) and len(rows) > 1 else []
    names = distinct_names([*header, *[""] * (max(map(len, rows)) - len(header))])
    return [dict(zip(names, row, strict=False)) for row in rows[bool(header) :]]


def _values(document: str, name: str) -> Iterator[Any]:
    decoder, at = json.JSONDecoder(parse_constant=lambda _: None), 0
    while (at := _SPACE.match(document, at).end()) < len(document):  # type: ignore[union-attr]
        try:
            value, at = decoder.raw_decode(document, at)
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", None) or document.count("\n", 0, at) + 1
            cause = getattr(error, "msg", error)
            raise InputError(
                f"Line {line:,} of {name} is not valid JSON ({cause}). Mend it, or export it again."
            ) from error
        yield value


def _rows_in(
    whole: dict[str, Any], name: str, expected: Collection[str], key: str | None
) -> tuple[list[Any], str | None]:
    values = list(whole.values())
    if key is None and _is_row(whole, expected):
        return [whole], None
    if isinstance(whole.get("columns"), list) and _is_list_of(whole.get("data"), list):  # pandas' "split"
        names = distinct_names(list(map(str, whole["columns"])))
        rows = [dict(zip(names, row, strict=False)) for row in whole["data"]]
        return _indexed(whole.get("index") or range(len(rows)), rows), None
    is_by_column = _is_list_of(values, list) and len({len(cells) for cells in values}) == 1
    has_records = any(_is_list_of(cells, dict) for cells in values)
    if key is None and is_by_column and (not has_records or any(name_key(column) in expected for column in whole)):
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)], None
    lists = dict(_lists(whole))
    if (
        key is None
        and _is_list_of(values, dict)
        and (not lists or len({tuple(each) for each in values}) == 1 < len(values))
    ):
        return _rows_of_grid(whole, expected), None
    if key is not None and key not in lists:
        raise InputError(f"{name} has no list of rows under {key!r}. Give --sheet one of: {', '.join(lists)}.")
    if not lists:
        bare = [path for path, cells in whole.items() if _is_list_of(cells, str) or _is_list_of(cells, list)]
        is_wrapper = len(bare) == 1 and 2 * len(json.dumps(whole[bare[0]])) > len(json.dumps(whole))
        return (whole[bare[0]], f"the rows under {bare[0]!r}") if is_wrapper else ([whole], None)
    rivals = sum(_is_row(rows[0], expected) for rows in lists.values()) if key is None else 1
    key = key or max(lists, key=lambda path: (_is_row(lists[path][0], expected), len(json.dumps(lists[path]))))
    return lists[key], f"the rows under {key!r}" + f" of {rivals} lists; choose with --sheet" * (rivals > 1)


def _is_row(record: Any, expected: Collection[str]) -> bool:
    return isinstance(record, dict) and any(
        isinstance(cell, str) and name_key(key) in expected for key, cell in record.items()
    )


def _is_list_of(value: Any, kind: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)


def _lists(record: dict[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Any]]]:
    for key, value in record.items():
        if _is_list_of(value, dict):
            yield ".".join([*above, key]), value
        elif isinstance(value, dict) and len(above) < _DEEPEST:
            yield from _lists(value, (*above, key))


def _rows_of_grid(grid: dict[str, dict[str, Any]], expected: Collection[str]) -> list[Any]:
    """Records in a record. One level is the columns, and the other the rows' index."""
    inner = list(dict.fromkeys(key for cells in grid.values() for key in cells))

    def likeness_to_columns(keys: Collection[str]) -> tuple[bool, bool, int]:
        is_expected = any(name_key(key) in expected for key in keys)
        return is_expected, not all(re.search(r"\d", key) for key in keys), -len(keys)

    if likeness_to_columns(inner) > likeness_to_columns(grid):
        return _indexed(list(grid), list(grid.values()))
    return _indexed(inner, [{column: cells.get(key) for column, cells in grid.items()} for key in inner])


def _indexed(index: Any, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The rows, with their index as a first column unless it only counts them."""
    if list(map(str, index)) == list(map(str, range(len(rows)))) or len(index) != len(rows):
        return rows
    name = "index"
    while any(name in row for row in rows):
        name += "_"
    return [{name: key, **row} for key, row in zip(index, rows, strict=True)]
