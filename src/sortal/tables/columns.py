"""Which columns hold the texts and the labels, and which hold our answers."""

from collections.abc import Sequence

import polars as pl

from sortal.errors import InputError
from sortal.progress import log
from sortal.tables.header import LABEL_NAMES, name_key
from sortal.tables.table import Reading, Table

ANSWER_COLUMNS = ("predicted", "confidence", "because", "review")
# Two letters of a script that is written without spaces, or two that start a word.
_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{2}|(?:^|\s)\p{L}[\p{L}\p{M}]"
_PROSE_WORDS = 3


def find_column(table: Table, name: str) -> str | None:
    """The frame's column that is called `name`, in that letter case or else in any."""
    pairs = list(zip(table.frame.columns, table.header, strict=True))
    found = [column for column, typed in pairs if typed.strip() == name.strip()]
    found = found or [column for column, typed in pairs if name_key(name) in (name_key(typed), name_key(column))]
    if len(found) > 1:
        raise InputError(f"{table.name} has {len(found)} columns called {name!r}. Rename all but one.")
    return found[0] if found else None


def text_columns(table: Table, reading: Reading) -> list[str]:
    """The columns that were asked for, or the one called "text", or the only one with prose in it."""
    if reading.text:
        return [_required(table, name, "--text") for name in reading.text]
    if named := find_column(table, "text"):
        return [named]
    earlier = [name for name in answer_columns(table) if name in table.frame.columns]
    not_texts = {*LABEL_NAMES, name_key(reading.label or "label"), *earlier}
    strings = [cells for cells in table.frame if cells.dtype == pl.String and name_key(cells.name) not in not_texts]
    words = {cells.name: _mean_words(cells) for cells in strings}
    prose = [name for name, count in words.items() if count >= _PROSE_WORDS]
    prose = prose or [name for name, count in words.items() if count >= 0.5 or table.frame.width == 1]
    if table.frame.is_empty() and len(prose) != 1:
        raise InputError(f"{table.name} has no texts: there are no rows below its column names.")
    if len(prose) != 1:
        raise InputError(f"Cannot tell which column of {table.name} has the texts. Give --text {_choices(table)}.")
    log.info(f"Read the texts from the column {prose[0]!r}. Choose others with --text.")
    return prose


def label_column(table: Table, reading: Reading, texts: Sequence[str] = ()) -> str | None:
    """The column that was asked for, or the one called "label" or "category", if any."""
    if reading.label:
        return _required(table, reading.label, "--label")
    found = (find_column(table, name) for name in LABEL_NAMES)
    return next((column for column in found if column and column not in texts), None)


def texts_of(table: Table, columns: Sequence[str]) -> pl.Series:
    """One text per row: its cells in `columns`, a line each, with no space around them."""
    joined = pl.concat_str([table.strings(column) for column in columns], separator="\n")
    return pl.select(joined.str.strip_chars()).to_series()


def answer_columns(table: Table, texts: Sequence[str] = ()) -> list[str]:
    """Our four columns' names: those of an earlier run if all four are there, or else names that are free."""
    taken = {name_key(name) for name in table.header}
    free = []
    for name in ANSWER_COLUMNS:
        while name in taken:
            name = f"sortal_{name}"
        free.append(name)
    earlier = [name.removeprefix("sortal_") for name in free]
    return earlier if all(name in table.frame.columns and name not in texts for name in earlier) else free


def _required(table: Table, name: str, option: str) -> str:
    if column := find_column(table, name):
        return column
    raise InputError(f"{table.name} has no column {name!r}. Give {option} {_choices(table)}.")


def _choices(table: Table) -> str:
    names = [repr(name if len(name) <= 60 else f"{name[:60]}...") for name in table.frame.columns]
    return "one of " + ", ".join(names[:40]) + (f" and {len(names) - 40:,} more" if len(names) > 40 else "")


def _mean_words(cells: pl.Series) -> float:
    sample = cells.filter(cells.str.strip_chars() != "").head(1000).str.head(500)
    return int(sample.str.count_matches(_WORD).sum()) / max(len(sample), 1)
