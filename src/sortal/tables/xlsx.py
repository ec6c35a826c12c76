"""The sheets of an .xlsx workbook. fastexcel reads their strings; it knows no formats, so numbers come from the XML."""

import io
import posixpath
from typing import Any
from zipfile import ZipFile

import fastexcel
import polars as pl
from lxml import etree

from sortal.tables.grid import VALUES, Grid, check_span
from sortal.tables.number_formats import BOOLEAN, BUILT_IN, DAYS_TO_1904, kind_of
from sortal.tables.sheet_xml import matches, merged_ranges, places_of, split_sheet, used_size, with_references
from sortal.tables.table import Sheet

_TAG = r"(?:[\w.-]+:)?"
_NOT_STRING = r"""\s+(?:t\s*=\s*["'][neb]["']|[a-su-z][\w:]*\s*=\s*["'][^"']*["'])"""
_VALUE_CELL = rf"<{_TAG}c(?:{_NOT_STRING})*\s*>\s*(?:<{_TAG}f\b[^<>]*>(?:[^<]*</{_TAG}f>)?\s*)?<{_TAG}v>[^<]+"


class XlsxBook:
    """`titles` has whether each sheet is visible."""

    def __init__(self, content: bytes, name: str) -> None:
        self._content, self._name, self._archive = content, name, ZipFile(io.BytesIO(content))
        (part,) = related_parts(self._archive, "", "officeDocument").values()
        book, parts = parse_xml(self._archive.read(part)), related_parts(self._archive, part, "worksheet")
        self.titles: dict[str, bool] = {}
        self._parts: dict[str, str] = {}
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            for attribute, link in sheet.items():
                if attribute.endswith("}id") and link in parts:
                    self.titles[sheet.get("name")] = sheet.get("state", "visible") == "visible"
                    self._parts[sheet.get("name")] = parts[link]
        self._is_1904 = any(each.get("date1904") in ("1", "true") for each in book.iterfind("{*}workbookPr"))
        self._formats = self._read_formats(part)
        self._reader = fastexcel.read_excel(content)
        self._widths: dict[str, int] = {}

    def grid(self, title: str) -> Grid:
        _, rows, after = split_sheet(self._archive.read(self._parts[title]))
        n_rows, self._widths[title] = used_size(rows := with_references(rows))
        check_span(n_rows, self._widths[title], title, self._name)
        if not n_rows:
            return Grid(pl.DataFrame())
        return Grid(*read_strings(self._reader, title), self._values(rows), merged_ranges(after))

    def place(self, title: str, grid: Grid, header_row: int) -> Sheet:
        """Where a table lies, for writing beside it."""
        beside = [
            right + 1 for top, _, bottom, right in grid.merged if bottom >= header_row and top < len(grid.strings)
        ]
        return Sheet(
            self._content, self._parts[title], header_row, grid.first_column, max([self._widths[title], *beside])
        )

    def _read_formats(self, book: str) -> dict[str, str]:
        """Each style's number format, by the style's number."""
        for part in related_parts(self._archive, book, "styles").values():
            styles = parse_xml(self._archive.read(part))
            own = {
                int(each.get("numFmtId")): each.get("formatCode") for each in styles.iterfind("{*}numFmts/{*}numFmt")
            }
            ids = (int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf"))
            return {str(number): own.get(id) or BUILT_IN.get(id, "General") for number, id in enumerate(ids)}
        return {}

    def _values(self, rows: bytes) -> pl.DataFrame:
        cells = matches(rows, _VALUE_CELL)
        tags, value = cells.str.extract(r"^[^>]*", 0), cells.str.extract(r"[^>]*$", 0).str.strip_chars()
        style, kind = (tags.str.extract(rf"""\s{attribute}\s*=\s*["'](\w+)""") for attribute in "st")
        code = style.replace_strict(self._formats or {"": ""}, default="General", return_dtype=pl.String)
        number = pl.lit(value.cast(pl.Float64, strict=False))
        if self._is_1904:
            dated = [each for each in self._formats.values() if kind_of(each).startswith("date")]
            number += code.is_in(dated).cast(pl.Int64) * DAYS_TO_1904
        format = pl.when(number.is_null()).then(value).when(kind == "b").then(pl.lit(BOOLEAN)).otherwise(code)
        return places_of(tags).with_columns(number=number, format=format).cast(VALUES)


def read_strings(reader: fastexcel.ExcelReader, title: str) -> tuple[pl.DataFrame, int]:
    """A sheet's cells from its first row, and the column that they start in."""
    sheet = reader.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
    return sheet.to_polars(), min((column.absolute_index for column in sheet.available_columns()), default=0)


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
