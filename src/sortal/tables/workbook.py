"""Reading a table from a workbook: .xlsx, .xls or .ods."""

import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol
from zipfile import BadZipFile

import fastexcel
import polars as pl
from lxml import etree

from sortal.errors import InputError
from sortal.tables.grid import Grid
from sortal.tables.header import Hints, name_key
from sortal.tables.ods import OdsBook
from sortal.tables.table import Table
from sortal.tables.web_page import WebPage
from sortal.tables.xls import XlsBook
from sortal.tables.xlsx import XlsxBook


class Book(Protocol):
    titles: dict[str, bool]  # whether each sheet is visible

    def grid(self, title: str) -> Grid: ...


_BOOKS: dict[str, Callable[[bytes, str], Book]] = {"xlsx": XlsxBook, "xls": XlsBook, "ods": OdsBook, "html": WebPage}


def read_workbook(content: bytes, kind: str, name: str, sheet: str | None, hints: Hints) -> Table:
    """The named sheet; by default the first visible one with an expected column, or else the longest."""
    with refusing_damage(name):
        book = _BOOKS[kind](content, name)
        visible = [title for title, is_visible in book.titles.items() if is_visible]
        titles = [_find_sheet(sheet, list(book.titles), name)] if sheet else visible
        title, grid = "", Grid(pl.DataFrame())
        for each in titles:
            other = book.grid(each)
            is_expected = not other.strings.is_empty() and other.has_expected_name(hints)
            if is_expected or len(other.strings) > len(grid.strings):
                title, grid = each, other
            if is_expected:
                break
        if grid.strings.is_empty():
            raise InputError(f"{f'The sheet {titles[0]!r} of ' if sheet else ''}{name} is empty.")
        table = grid.table(name, hints)
    part = f"sheet {title!r}" + (f" of {len(visible)}; choose with --sheet" if len(titles) > 1 else "")
    place = book.place(title, grid, len(table.titles)) if isinstance(book, XlsxBook) else None
    return replace(table, sheet=place, part=part)


def _find_sheet(wanted: str, titles: list[str], name: str) -> str:
    by_key = {str(number): title for number, title in enumerate(titles, 1)} | {name_key(t): t for t in titles}
    if name_key(wanted) not in by_key:
        raise InputError(f"{name} has no sheet {wanted!r}. Give --sheet one of: {', '.join(titles)}.")
    return by_key[name_key(wanted)]


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    damage = (
        BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        LookupError,
        ValueError,
        TypeError,
        struct.error,
        etree.LxmlError,
    )
    try:
        yield
    except InputError:
        raise
    except (*damage, fastexcel.FastExcelError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{name} is damaged, or is not a workbook. Save it again as .xlsx or CSV.") from error
