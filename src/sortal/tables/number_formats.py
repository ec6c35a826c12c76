"""A sheet stores dates, times and codes alike as numbers. A cell's format says which it is, and how it looks."""

import re
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

import polars as pl

from sortal.tables.table import as_strings

EPOCH = datetime(1899, 12, 30)
DAYS_TO_1904 = 1462
BOOLEAN = "boolean"
# Formats that a workbook names by number alone. The others look like General, or vary by country.
BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 22: "y h", 46: "[h]:mm:ss"}
BUILT_IN |= dict.fromkeys([14, 15, 16, 17, *range(27, 32), 36, *range(50, 55), 57, 58], "y")
BUILT_IN |= dict.fromkeys([18, 19, 20, 21, 32, 33, 45, 47], "h")

_DAY_MS = 86_400_000
_LAST_DAY = 2_958_465  # in the year 9999
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general)|.', re.DOTALL)
_DIGITS = ("0", "#", "?")


@lru_cache(maxsize=1024)
def kind_of(code: str) -> str:
    if code == BOOLEAN:
        return BOOLEAN
    if re.search(r"(?i)\[(h+|m+|s+)\]", code):
        return "duration"
    letters = {token.lower() for token in _TOKEN.findall(code)}
    if letters & {"y", "d"} or ("m" in letters and not letters & {"h", "s"}):
        return "datetime" if "h" in letters else "date"
    if letters & {"h", "s"}:
        return "time"
    return "code" if re.fullmatch(r'00[-0 \\"()/]*', code) else "number"


def typed(numbers: pl.Series, codes: Iterable[str]) -> pl.Series | None:
    """A column's values in their own type, or None if they have none in common and must be strings."""
    kinds = set(map(kind_of, codes))
    if numbers.has_nulls():
        return None
    if kinds == {"number"}:
        return numbers.cast(pl.Int64) if _are_whole(numbers).all() else numbers
    if kinds == {BOOLEAN}:
        return numbers != 0
    if kinds == {"time"} and numbers.is_between(0, 1, "left").all():
        return _moments(numbers).dt.time()
    if kinds <= {"date", "datetime"} and numbers.is_between(1, _LAST_DAY).all():
        return _moments(numbers).dt.date() if _are_whole(numbers).all() else _moments(numbers)
    return None


def shown(numbers: pl.Series, code: str) -> pl.Series:
    """Cells of one format as the sheet shows them, except that no digit is rounded away and dates are ISO's."""
    kind = kind_of(code)
    if numbers.has_nulls():
        return pl.repeat(code, len(numbers), eager=True)
    if kind == BOOLEAN:
        return (numbers != 0).cast(pl.String).str.to_uppercase()
    plain = numbers.cast(pl.Int64, strict=False).cast(pl.String).zip_with(_are_whole(numbers), as_strings(numbers))
    if kind in ("date", "datetime", "time"):
        return _dates(numbers.clip(0, _LAST_DAY), kind).zip_with(numbers.is_between(0, _LAST_DAY), plain)
    if not numbers.is_finite().all() or (kind != "duration" and _sections(code) is None):
        return plain
    write = _duration if kind == "duration" else _number
    distinct = numbers.unique()
    return numbers.replace_strict(distinct, [write(number, code) for number in distinct], return_dtype=pl.String)


def _are_whole(numbers: pl.Series) -> pl.Series:
    return (numbers == numbers.round()) & (numbers.abs() < 2**53)


def _moments(days: pl.Series) -> pl.Series:
    since_1970 = (days * _DAY_MS).round().cast(pl.Int64) - (datetime(1970, 1, 1) - EPOCH).days * _DAY_MS
    is_early = days.is_between(1, 60, "left")  # before the 29 February 1900 that Excel believes in
    return (since_1970 + is_early.cast(pl.Int64) * _DAY_MS).cast(pl.Datetime("ms"))


def _dates(days: pl.Series, kind: str) -> pl.Series:
    moments = _moments(days)
    has_seconds = (moments != moments.dt.truncate("1m")).any()
    whole = moments.dt.to_string("%F %T%.f")
    if kind == "date":
        whole = whole.str.strip_suffix(" 00:00:00")
    return moments.dt.to_string("%T%.f" if has_seconds else "%R").zip_with(days < 1, whole)


def _duration(days: float, code: str) -> str:
    minutes, milliseconds = divmod(round(abs(days) * _DAY_MS), 60_000)
    seconds = f":{milliseconds / 1000:06.3f}".removesuffix(".000") if milliseconds or "s" in code.lower() else ""
    start = f"{minutes // 60}:{minutes % 60:02}" if "h" in code.lower() else f"{minutes:02}"
    return "-" * (days < 0) + start + seconds


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[list[str]] | None:
    """The tokens for positive, negative and zero values; None for General, fractions, exponents and conditions."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token.lower() in ("general", "e", "/") or token[:2] in ("[<", "[>", "[="):
            return None
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    is_scaled = re.search(r"[0#],(?![0#?])", code)
    return sections if not is_scaled and set(sections[0]) & set(_DIGITS) else None


def _number(number: float, code: str) -> str:
    positive, *others = _sections(code) or [[]]
    has_own_form = number < 0 and others and set(others[0]) & set(_DIGITS) and set(others[0]) & {"-", "\\-", "(", "\\("}
    tokens = others[0] if has_own_form else positive
    value = Decimal(f"{abs(number):.15g}") * 100 ** tokens.count("%")
    whole, _, fraction = f"{value.normalize():f}".partition(".")
    places = [place for place, token in enumerate(tokens) if token in _DIGITS]
    point = tokens.index(".") if "." in tokens else places[-1] + 1
    before = [place for place in places if place < point]
    whole = whole.zfill(tokens[:point].count("0"))
    fraction = fraction.ljust(tokens[point:].count("0"), "0")
    pieces = list(map(_literal, tokens))
    if "," in tokens:
        whole = f"{int(whole):,}"
    else:  # the last digits go one to a place, as in 000-0000
        while len(before) > 1:
            pieces[before.pop()], whole = whole[-1:], whole[:-1]
    pieces.insert(point, "." + fraction if fraction else "")
    pieces.insert(before[0] if before else point, whole)
    return "-" * (number < 0 and not has_own_form) + "".join(pieces).strip()


def _literal(token: str) -> str:
    if token in (*_DIGITS, ",", ".") or token[0] in "_*":
        return ""
    if token[0] == "[":  # a colour, or a currency such as [$€-407]
        return token[2:-1].partition("-")[0] if token[1:2] == "$" else ""
    return token.strip('"').removeprefix("\\")
