"""Reading a table from an Excel workbook."""

import io
import posixpath
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

import fastexcel
import numpy as np
import polars as pl
from lxml import etree

from sortal.errors import InputError, LimitError
from sortal.progress import log
from sortal.tables.header import SAMPLE_ROWS, distinct_names, find_header, name_key, note_title
from sortal.tables.sheet_xml import split_sheet, used_size
from sortal.tables.streams import check_unpacked_size
from sortal.tables.table import MAX_COLUMNS, Dialect, Sheet, Table

_MAX_CELLS = 50_000_000  # empty ones included: the reader holds the whole rectangle in memory


class _Found(NamedTuple):
    """A sheet that may be the one to read. `cells` are all of it, as strings."""

    has_expected_name: bool
    n_rows: int
    title: str
    cells: pl.DataFrame
    header_row: int
    n_columns: int


def read_workbook(workbook: bytes, name: str, sheet: str | None, expected: Collection[str]) -> Table:
    """The named sheet; by default the first visible one with an `expected` column, or else the longest."""
    with refusing_damage(name), ZipFile(io.BytesIO(workbook)) as archive:
        check_unpacked_size(sum(member.file_size for member in archive.infolist()), name)
        parts = _sheet_parts(archive)
        titles = [_find_sheet(sheet, list(parts), name)] if sheet else [t for t, (_, shown) in parts.items() if shown]
        reader, found = fastexcel.read_excel(workbook), []
        for title in titles:
            n_rows, n_columns = used_size(split_sheet(archive.read(parts[title][0]))[1])
            if n_rows * n_columns > _MAX_CELLS or n_columns > MAX_COLUMNS:
                raise LimitError(
                    f"The sheet {title!r} of {name} spans {n_rows:,} rows by {n_columns:,} columns, and the limit is "
                    f"{_MAX_CELLS:,} cells. Clear any stray cell far from the table, or save it as CSV."
                )
            if n_rows:
                cells = reader.load_sheet(title, header_row=None, skip_rows=0, dtypes="string").to_polars()
                rows = cells.head(SAMPLE_ROWS).fill_null("").rows() or [()]
                header_row = find_header(rows, expected)
                is_expected = any(name_key(cell) in expected for cell in rows[header_row])
                found.append(_Found(is_expected, len(cells), title, cells, header_row, n_columns))
                if is_expected:
                    break
        if not any(candidate.n_rows for candidate in found):
            raise InputError(f"{f'The sheet {titles[0]!r} of ' if sheet else ''}{name} is empty.")
        _, _, title, cells, header_row, n_columns = max(found, key=lambda candidate: candidate[:2])
        strings = cells[header_row + 1 :]
        blank: Any = {column.name: "string" for column in strings if column.is_null().all()}
        body = reader.load_sheet(
            title, header_row=None, skip_rows=header_row + 1, schema_sample_rows=None, dtypes=blank
        )
        first_column = body.available_columns()[0].absolute_index
        columns = [_as_shown(*pair) for pair in zip(body.to_polars(), strings, strict=True)]
    if len(titles) > 1:
        log.info(f"Read the sheet {title!r} of {name}. Choose another with --sheet.")
    *above, header = cells[: header_row + 1].fill_null("").rows()
    note_title(above, name)
    frame = pl.DataFrame(dict(zip(distinct_names(header), columns, strict=True)))
    place = Sheet(workbook, parts[title][0], header_row, first_column, n_columns)
    rows_below = np.arange(len(frame)) + header_row + 2
    return Table(name, frame, list(header), rows_below, Dialect(byte_order_mark=True), place, header_row=header_row + 1)


def related_parts(archive: ZipFile, part: str, kind: str) -> dict[str, str]:
    """By id, the members of `archive` that `part` refers to as `kind`. The part "" is the archive itself."""
    folder, file = posixpath.split(part)
    if (listing := posixpath.join(folder, "_rels", f"{file}.rels")) not in archive.namelist():
        return {}
    return {
        link.get("Id"): posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
        for link in parse_xml(archive.read(listing))
        if link.get("Type", "").endswith(f"/{kind}")
    }


def parse_xml(xml: bytes) -> Any:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, no_network=True))


def _sheet_parts(archive: ZipFile) -> dict[str, tuple[str, bool]]:
    """By title, each sheet's member of the archive, and whether the sheet is visible."""
    (book,) = related_parts(archive, "", "officeDocument").values()
    parts = related_parts(archive, book, "worksheet")
    return {
        sheet.get("name"): (parts[link], sheet.get("state", "visible") == "visible")
        for sheet in parse_xml(archive.read(book)).iterfind("{*}sheets/{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and link in parts
    }


def _find_sheet(wanted: str, titles: list[str], name: str) -> str:
    by_key = {str(number): title for number, title in enumerate(titles, 1)} | {name_key(t): t for t in titles}
    if name_key(wanted) not in by_key:
        raise InputError(f"{name} has no sheet {wanted!r}. Give --sheet one of: {', '.join(titles)}.")
    return by_key[name_key(wanted)]


def _as_shown(cells: pl.Series, strings: pl.Series) -> pl.Series:
    """A sheet stores whole numbers, dates and times of day alike as fractions: tell them apart again."""
    if cells.null_count() > strings.null_count():  # among numbers, the reader takes "NA" and its like for blanks
        return strings
    if cells.dtype.is_float() and ((cells == cells.round()) & (cells.abs() < 2**53)).all():
        return cells.cast(pl.Int64)
    if cells.dtype == pl.Datetime and (cells.dt.year() < 1900).all():
        return cells.dt.time()
    if cells.dtype == pl.Datetime and (cells == cells.dt.truncate("1d")).all():
        return cells.dt.date()
    return cells


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    damage = BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, ValueError, etree.XMLSyntaxError
    try:
        yield
    except InputError:
        raise
    except (*damage, fastexcel.FastExcelError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{name} is damaged, or is not an .xlsx workbook. Save it again as .xlsx or CSV.") from error
