"""The sheets of an OpenDocument workbook. fastexcel reads their strings; numbers and merged cells come from the XML."""

import io
import re
from datetime import datetime, timedelta
from typing import Any
from zipfile import ZipFile

import fastexcel
import polars as pl

from sortal.tables.grid import VALUES, Grid, check_span
from sortal.tables.number_formats import BOOLEAN, EPOCH
from sortal.tables.xlsx import parse_xml, read_strings

_OFFICE, _TABLE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("office", "table"))
_AMOUNT = re.compile(r"([^\d.,]*)\d(?:[\d.,'\s]*\d)?([^\d.,]*)")
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")


class OdsBook:
    def __init__(self, content: bytes, name: str) -> None:
        self._content, self._name = content, name
        root = parse_xml(ZipFile(io.BytesIO(content)).read("content.xml"))
        self._sheets = {
            sheet.get(_TABLE + "name"): sheet for sheet in root.iterfind(f".//{{*}}spreadsheet/{_TABLE}table")
        }
        styles = root.iterfind(f"{{*}}automatic-styles/*/*[@{_TABLE}display='false']/..")
        hidden = {value for style in styles for key, value in style.items() if key.endswith("}name")}
        self.titles = {title: sheet.get(_TABLE + "style-name") not in hidden for title, sheet in self._sheets.items()}

    def grid(self, title: str) -> Grid:
        values, merged, top, n_columns = [], [], 0, 0
        for row in self._sheets[title].iter(_TABLE + "table-row"):
            left, bottom = 0, top + _count(row, "rows-repeated")
            for cell in row:
                right = left + _count(cell, "columns-repeated")
                if len(cell) or cell.get(_OFFICE + "value-type"):
                    check_span(bottom, n_columns := max(n_columns, right), title, self._name)
                    if value := _value(cell):
                        values += [(y, x, *value) for y in range(top, bottom) for x in range(left, right)]
                    if (span := _count(cell, "rows-spanned")) > 1:
                        merged.append((top, left, top + span - 1, left))
                left = right
            top = bottom
        if not n_columns:
            return Grid(pl.DataFrame())
        strings = read_strings(fastexcel.read_excel(self._content), title)
        return Grid(*strings, pl.DataFrame(values, VALUES, orient="row"), merged)


def _count(element: Any, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _value(cell: Any) -> tuple[float | None, str] | None:
    """A cell that is no text as a number, and the format that a sheet in Excel would have for it."""
    kind = cell.get(_OFFICE + "value-type")
    if kind == "string" and "error" not in cell.values():
        return None
    text = "".join(part for line in cell.iterfind("{*}p") for part in line.itertext())
    if "error" in cell.values():
        return None, text
    if kind in ("float", "currency", "percentage"):
        return float(cell.get(_OFFICE + "value")), "0%" if kind == "percentage" else _format_of(text)
    if kind == "date":
        moment = cell.get(_OFFICE + "date-value")
        days = (datetime.fromisoformat(moment).replace(tzinfo=None) - EPOCH) / timedelta(1)
        return days - (1 < days < 61), "y h" if ":" in text else "y"
    if kind == "time" and (parts := _DURATION.fullmatch(cell.get(_OFFICE + "time-value"))):
        whole_days, hours, minutes, seconds = (float(part or 0) for part in parts.groups()[1:])
        days = timedelta(whole_days, seconds, minutes=minutes, hours=hours) / timedelta(-1 if parts[1] else 1)
        return days, "h" if 0 <= days < 1 else "[h]:mm"
    return (float(cell.get(_OFFICE + "boolean-value") == "true"), BOOLEAN) if kind == "boolean" else None


def _format_of(text: str) -> str:
    """A format that keeps what a number's `text` adds to it: leading zeros, a currency or a unit."""
    if text in ("TRUE", "FALSE"):
        return BOOLEAN
    if re.fullmatch(r"0\d+", text):
        return "0" * len(text)
    found = _AMOUNT.fullmatch(re.sub(r'[-−()"]', "", text))
    return f'"{found[1]}"0"{found[2]}"' if found and any(found.groups()) else "General"
