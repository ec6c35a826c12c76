"""Dates as people type them and programs export them. Times of day are passed over."""

import datetime
import re
from typing import Literal

import polars as pl
from dateutil import parser

from sortal.errors import InputError
from sortal.tables.table import as_strings

DateOrder = Literal["dmy", "mdy"]

_ZONE = r"(?:Z|(?-i:[A-Z]{3,4})\b)?(?:[+-][\d:]+)?"
_HALF = r"\s*[ap]\.? ?m\b\.?"
_TIME = r"(?i)(?:T|,?\s*(?:at\s)?\b)\d{1,2}" + rf"(?::\d\d(?::\d\d(?:[.,]\d+)?)?(?:{_HALF})?|{_HALF})\s*" + _ZONE
_YEAR_FIRST = re.compile(r"([12]\d{3})(?:[-/.年] ?|(?=\d{4}$))(\d\d?)(?:[-/.月] ?)?(\d\d?)?[日.]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?")  # Excel's days, in a cell that has lost its format
_UNIX = re.compile(r"(\d{10})(?:\d{3}|\.\d+)?")  # seconds or milliseconds


def as_dates(cells: pl.Series, order: DateOrder | None = None, *, only_year: bool = False) -> pl.Series:
    """A date for each cell, or null. Whether 03/04/2026 is in March is up to `order`, or else to the other cells."""
    if cells.dtype in (pl.Date, pl.Datetime):
        return cells.dt.date()
    typed = as_strings(cells).str.strip_chars()
    dates = typed.str.head(10).str.to_date("%Y-%m-%d", strict=False).set(typed.str.slice(4, 1) != "-", None)
    rest = typed.filter(dates.is_null() & (typed != "")).unique(maintain_order=True)
    if rest.is_empty():
        return dates
    days = rest.str.replace(_TIME, " ").str.strip_chars()
    distinct = days.unique(maintain_order=True).to_list()
    order = order or ("dmy" if only_year else _order(distinct, cells.name))
    read = days.replace_strict(distinct, [_date(day, order, only_year) for day in distinct], return_dtype=pl.Date)
    return dates.fill_null(typed.replace_strict(rest, read, default=None, return_dtype=pl.Date))


def _order(days: list[str], column: str) -> DateOrder:
    parts = [found for day in days if (found := _YEAR_LAST.fullmatch(day))]
    day_first = next((each[0] for each in parts if int(each[3]) <= 12 < int(each[1]) <= 31), None)
    month_first = next((each[0] for each in parts if int(each[1]) <= 12 < int(each[3]) <= 31), None)
    if day_first and month_first:
        raise InputError(
            f"The column {column!r} has the day first in {day_first!r}, but the month first in {month_first!r}. "
            "Write its dates in one order."
        )
    # Those who write dates with points all put the day first.
    doubtful = next((each[0] for each in parts if each[2] != "." and int(each[1]) != int(each[3])), None)
    if doubtful and not day_first and not month_first:
        raise InputError(
            f"The date {doubtful!r} in the column {column!r} is ambiguous: no cell shows whether the day or the month "
            "comes first. Give --dates dmy for the day, or --dates mdy for the month."
        )
    return "mdy" if month_first else "dmy"


def _date(typed: str, order: DateOrder, only_year: bool) -> datetime.date | None:
    try:
        if found := _YEAR_FIRST.fullmatch(typed):
            return datetime.date(int(found[1]), int(found[2]), int(found[3] or 1))
        if found := _YEAR_LAST.fullmatch(typed):
            day, month = (found[1], found[3]) if order == "dmy" else (found[3], found[1])
            year = datetime.datetime.strptime(found[4], "%Y" if len(found[4]) == 4 else "%y").year
            return datetime.date(year, 1, 1) if only_year else datetime.date(year, int(month), int(day))
        if found := _MONTH_AND_YEAR.fullmatch(typed):
            return datetime.date(int(found[2]), int(found[1]), 1)
        if found := _SERIAL.fullmatch(typed):
            return datetime.date(1899, 12, 30) + datetime.timedelta(int(found[1]))
        if found := _UNIX.fullmatch(typed):
            return datetime.datetime.fromtimestamp(int(found[1]), datetime.UTC).date()
        if only_year and re.fullmatch(r"[12]\d{3}", typed):
            return datetime.date(int(typed), 1, 1)
        if len(typed) > 40 or not (re.search(r"[A-Za-z]{3}", typed) and re.search(r"\d", typed)):
            return None
        # dateutil fills in what is missing, so a year or month that follows its default was never there.
        defaults = datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 1)
        first, second = (parser.parse(typed, default=default, ignoretz=True).date() for default in defaults)
        return first if first == second else None
    except (ValueError, OverflowError):
        return None
