"""Numbers as people type them: 1,234.50, 1.234,50, € 12 or (12.00)."""

import polars as pl

from sortal.tables.table import as_strings

_ORNAMENT = r"[A-Z]{1,2}\$|[\p{Sc}\s'’%]|^(?:EUR|USD|GBP|CHF)|(?:EUR|USD|GBP|CHF)$"
_POINTED = r"^[+-]?(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d*)?(?:[eE][+-]?\d+)?$"
_WITH_COMMA = r"^[+-]?(?:\d{1,3}(?:\.\d{3})+|\d*)(?:,\d*)?(?:[eE][+-]?\d+)?$"


def as_amounts(cells: pl.Series, decimal_comma: bool = False) -> pl.Series:
    """A finite float for each cell, or null. `decimal_comma` decides what 1,234 is where no other cell does."""
    if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
        numbers = cells.cast(pl.Float64)
    else:
        typed = as_strings(cells).replace("", None)
        numbers = typed.cast(pl.Float64, strict=False)
        if decimal_comma or numbers.null_count() > typed.null_count():
            distinct = typed.unique()
            numbers = typed.replace_strict(distinct, _read(distinct, decimal_comma), return_dtype=pl.Float64)
    return numbers.set(~numbers.is_finite(), None)


def _read(typed: pl.Series, decimal_comma: bool) -> pl.Series:
    bare = typed.str.replace_all(_ORNAMENT, "").str.replace("−", "-").str.replace(r"^\((.+)\)$", "-$1")
    bare = bare.str.replace(r"^([+-]?0)([.,])", "${1}0000${2}")  # 0,125 and 0.125 cannot be thousands
    pointed, with_comma = bare.str.contains(_POINTED), bare.str.contains(_WITH_COMMA)
    if (with_comma.sum(), decimal_comma) > (pointed.sum(), False):
        pointed, with_comma = pointed & ~with_comma, with_comma
    as_pointed = bare.str.replace_all(",", "", literal=True)
    as_comma = bare.str.replace_all(".", "", literal=True).str.replace(",", ".")
    return (
        pl.select(pl.when(pointed).then(as_pointed).when(with_comma).then(as_comma))
        .to_series()
        .cast(pl.Float64, strict=False)
    )
