"""Adding columns to a sheet's XML. Everything else stays byte for byte, so formats, formulas and values survive."""

import re
from collections.abc import Iterator, Sequence
from html import escape

import polars as pl

Value = str | float | None

_PREFIX = rb"(?:[\w.-]+:)?"
_ROW = re.compile(rb"<%brow\b([^<>]*?)(?:/>|>((?:[^<]++|<(?!/?%brow\b))*+)</%brow\s*>)" % ((_PREFIX,) * 3))
_CELL = re.compile(rb"<%bc\b([^<>]*?)(?:/>|>((?:[^<]++|<(?!/?%bc\b))*+)</%bc\s*>)" % ((_PREFIX,) * 3))
_FILLED_CELL = r"<(?:[\w.-]+:)?c(?:\s[^<>]*[^/<>])?>\s*<[^/]"
_SHEET_DATA = re.compile(rb"<(%b)sheetData\s*>" % _PREFIX)
_REFERENCE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)([0-9]+)["']""")
_STYLE = re.compile(rb"""\ss\s*=\s*["']\d+["']""")
_SPANS = re.compile(rb"""\sspans\s*=\s*["'][^"']*["']""")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def column_letters(column: int) -> str:
    """A for 0, AA for 26."""
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def column_number(letters: str) -> int:
    """The inverse of `column_letters`."""
    number = 0
    for letter in letters[:9].encode():  # far past any limit already
        number = number * 26 + (letter & 31)
    return number - 1


def split_sheet(xml: bytes) -> tuple[bytes, bytes, bytes]:
    """The XML before a sheet's rows, of its rows, and after them."""
    opening = _SHEET_DATA.search(xml)
    if not opening:
        return xml, b"", b""
    end = xml.rindex(b"</%bsheetData" % opening[1], opening.end())
    return xml[: opening.end()], xml[opening.end() : end], xml[end:]


def _rows(xml: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
    """Each row with its number from 0. A row or a cell with no reference follows the one before."""
    number = -1
    for row in _ROW.finditer(xml):
        reference = _REFERENCE.search(row[1])
        number = int(reference[2]) - 1 if reference else number + 1
        yield number, row


def _cells(row: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
    column = -1
    for cell in _CELL.finditer(row):
        reference = _REFERENCE.search(cell[1])
        column = column_number(reference[1].decode()) if reference else column + 1
        yield column, cell


def with_references(xml: bytes) -> bytes:
    """The rows' XML, or if some cells do not say where they are, all its cells with their places."""
    if not re.search(rb"<%bc(?:\s(?![^<>]*\br\s*=)[^<>]*)?>" % _PREFIX, xml):
        return xml
    cells = ((cell, column, number) for number, row in _rows(xml) for column, cell in _cells(row[2] or b""))
    return b"".join(_referenced(*cell) for cell in cells)


def places_of(tags: pl.Series) -> pl.DataFrame:
    """The `row` and `column`, from 0, of cells that have references."""
    letters, digits = tags.str.extract_groups(_REFERENCE.pattern.decode()).struct.unnest()
    numbers = {name: column_number(name) for name in letters.drop_nulls().unique()}
    return pl.DataFrame(
        {
            "row": digits.cast(pl.Int64) - 1,
            "column": letters.replace_strict(numbers, return_dtype=pl.Int64).cast(pl.Int64),
        }
    )


def matches(xml: bytes, pattern: str) -> pl.Series:
    return pl.Series([xml]).cast(pl.String).str.extract_all(pattern).explode().drop_nulls()


def used_size(xml: bytes) -> tuple[int, int]:
    """How many rows and columns, from A1, it takes to hold every value and formula. Cells must have references."""
    last_row, last_column = places_of(matches(xml, _FILLED_CELL)).max().fill_null(-1).row(0)
    return last_row + 1, last_column + 1


def merged_ranges(after: bytes) -> list[tuple[int, int, int, int]]:
    """From the XML after a sheet's rows: each merged cell's first row, first column, last row and last column."""
    found = re.findall(rb"""mergeCell\s+ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)""", after)
    return [
        (int(top) - 1, column_number(left.decode()), int(bottom) - 1, column_number(right.decode()))
        for left, top, right, bottom in found
    ]


def with_cells(xml: bytes, columns: Sequence[int], header_row: int, rows: Sequence[Sequence[Value]]) -> Iterator[bytes]:
    """The rows' XML in pieces, with `rows` written into `columns` from `header_row` down. Strings stay text.

    Rows that the sheet lacks are empty, and stay so.
    """
    letters = [column_letters(column) for column in columns]
    done = 0
    for number, row in _rows(xml):
        if not 0 <= number - header_row < len(rows):
            continue
        tag = xml[row.start() + 1 : row.start(1)]
        prefix = tag.decode().removesuffix("row")
        cells = {column: _referenced(cell, column, number) for column, cell in _cells(row[2] or b"")}
        style = ""
        if number == header_row:  # our names look like the name beside them
            beside = cells.get(max((column for column in cells if column < min(columns)), default=-1), b"")
            style = found[0].decode() if (found := _STYLE.search(beside.partition(b">")[0])) else ""
        for column, letter, value in zip(columns, letters, rows[number - header_row], strict=True):
            cells[column] = _cell(prefix, f' r="{letter}{number + 1}"{style}', value).encode()
        inside = b"".join(cells[column] for column in sorted(cells))
        yield b"%b<%b%b>%b</%b>" % (xml[done : row.start()], tag, _SPANS.sub(b"", row[1]), inside, tag)
        done = row.end()
    yield xml[done:]


def _referenced(cell: re.Match[bytes], column: int, row: int) -> bytes:
    """A cell that says where it is, and so stays there whatever is put before it."""
    if _REFERENCE.search(cell[1]):
        return cell[0]
    cut = cell.start(1) - cell.start()
    return b'%b r="%b%d"%b' % (cell[0][:cut], column_letters(column).encode(), row + 1, cell[0][cut:])


def _cell(prefix: str, attributes: str, value: Value) -> str:
    if value is None or value == "":
        return ""
    if not isinstance(value, str):
        return f"<{prefix}c{attributes}><{prefix}v>{value}</{prefix}v></{prefix}c>"
    text = escape(_UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", value), quote=False)
    inline = f'<{prefix}is><{prefix}t xml:space="preserve">{text}</{prefix}t></{prefix}is>'
    return f'<{prefix}c{attributes} t="inlineStr">{inline}</{prefix}c>'
