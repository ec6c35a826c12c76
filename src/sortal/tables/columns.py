"""Which columns hold the texts, and which hold our answers."""

from collections.abc import Sequence

import polars as pl

from sortal.errors import InputError
from sortal.tables.header import ANSWER_COLUMNS, LABEL_NAMES, name_key
from sortal.tables.messages import own_words
from sortal.tables.table import Reading, Table

_PREFIX = "sortal_"
# Two letters of a script that is written without spaces, or two that start a word.
_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{2}|(?:^|\s)\p{L}[\p{L}\p{M}]"
_PROSE_WORDS = 3
_STRINGS = (pl.String, pl.Categorical, pl.Enum)
_SUBJECTS, _BODIES = ("subject", "summary", "title"), ("description", "body")


def find_columns(table: Table, name: str) -> list[str]:
    """The columns called `name`, in that letter case or else in any: in the header, in a record, or in a subheader."""
    columns, key = table.frame.columns, name_key(name)
    pairs = list(zip(columns, table.header, strict=True))
    return (
        [column for column, typed in pairs if typed.strip() == name.strip()]
        or [column for column, typed in pairs if key in (name_key(typed), name_key(column))]
        or [path for path in table.fields if name_key(path) == key]
        or [
            column
            for row in table.subheader
            for column, cell in zip(columns, row, strict=False)
            if name_key(cell) == key
        ]
    )


def find_column(table: Table, name: str) -> str | None:
    """The one column that is called `name`, if any."""
    found = find_columns(table, name)
    if len(found) > 1:
        raise InputError(f"{table.name} has {len(found)} columns called {name!r}. Rename all but one.")
    return found[0] if found else None


def required_columns(table: Table, names: Sequence[str], option: str) -> list[str]:
    """Every column that has one of the `names` given with `option`."""
    found = {name: find_columns(table, name) for name in names}
    if missing := [name for name, columns in found.items() if not columns]:
        row = f" If its column names are not in row {table.header_row}, give --header." if table.header_row else ""
        raise InputError(f"{table.name} has no column {missing[0]!r}. Give {option} {_choices(table)}.{row}")
    return list(dict.fromkeys(column for columns in found.values() for column in columns))


def text_columns(table: Table, reading: Reading) -> list[str]:
    """The columns that were asked for; or the one called "text", the only one with prose, or a subject and a body."""
    if reading.text:
        return required_columns(table, reading.text, "--text")
    fields = [path for path in table.fields if table.cells(path).dtype == pl.String]
    inner = [path for path in fields if name_key(path).endswith(".text")]
    if "text" in map(name_key, table.header) or len(inner) == 1:
        return [find_column(table, "text") or inner[0]]
    not_texts = {*LABEL_NAMES, *map(name_key, [*reading.labels, *earlier_answers(table)])}
    strings = [name for name, dtype in table.frame.schema.items() if dtype in _STRINGS] + fields
    words = {name: _mean_words(table.strings(name)) for name in strings if name_key(name) not in not_texts}
    prose = [name for name, count in words.items() if count >= _PROSE_WORDS]
    prose = prose or [name for name, count in words.items() if count >= 0.5 or table.frame.width == 1]
    if table.frame.is_empty() and len(prose) != 1:
        raise InputError(f"{table.name} has no texts: there are no rows below its column names.")
    if len(prose) > 1:
        beside = columns_after_answers(table)
        prose = [name for name in prose if name not in beside] or prose
    subjects, bodies = ([n for n in prose if name_key(n).split(".")[-1] in kind] for kind in (_SUBJECTS, _BODIES))
    if len(subjects) == len(bodies) == 1:
        return subjects + bodies
    if len(prose) != 1:
        raise InputError(f"Cannot tell which column of {table.name} has the texts. Give --text {_choices(table)}.")
    return prose


def texts_of(table: Table, columns: Sequence[str], *, as_typed: bool = False) -> pl.Series:
    """One text per row: its cells in `columns`, a line each. Only `as_typed` are markup and quoted mail left in."""
    cells = [_typed(table, column) if as_typed else own_words(_typed(table, column)) for column in columns]
    return pl.select(pl.concat_str(cells, separator="\n").str.strip_chars()).to_series()


def _typed(table: Table, column: str) -> pl.Series:
    """Older writers of Parquet, such as Impala, store strings as bytes."""
    if (cells := table.cells(column)).dtype != pl.Binary:
        return table.strings(column)
    try:
        return cells.cast(pl.String).fill_null("")
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"The column {column!r} of {table.name} has bytes, not texts. Choose another with --text."
        ) from error


def answer_columns(table: Table, texts: Sequence[str] = (), extra: Sequence[str] = ()) -> list[str]:
    """Names for our four columns, and then for `extra` ones: those of an earlier run, or else names that are free.

    A column with an `extra` name is an earlier run's only if it stands to the right of that run's `predicted`.
    """
    earlier = earlier_answers(table, texts)
    ours = {*earlier, *(name for name in columns_after_answers(table, texts) if name not in texts)}
    taken = {name_key(name) for name in table.frame.columns}
    names: list[str] = []
    for place, name in enumerate([*ANSWER_COLUMNS, *extra]):
        is_extra = place >= len(ANSWER_COLUMNS)
        last = None
        while name_key(name) in taken:
            last, name = name, _PREFIX + name
        if not is_extra and earlier:
            name = earlier[place]
        elif last in ours and last not in names:
            name = last
        names.append(name)
        taken.add(name_key(name))
    return names


def earlier_answers(table: Table, texts: Sequence[str] = ()) -> list[str]:
    """The four columns of an earlier run, or none. If `because` has our marks, a person may have deleted two."""
    columns = {name_key(name): name for name in table.frame.columns}
    places = {key: place for place, key in enumerate(columns)}
    found: list[str] = []
    start = 0
    for name in ANSWER_COLUMNS:
        # Ours is the one with the most prefixes, unless that is a further answer, after the four.
        while name in columns and _PREFIX + name in columns and not (found and places[name] > start):
            name = _PREFIX + name
        start = start if found else places.get(name, 0)
        found.append(columns.get(name, name) if columns.get(name) not in texts else _PREFIX + name)
    predicted, _, because, _ = (name in table.frame.columns for name in found)
    if all(name in table.frame.columns for name in found):
        return found
    is_marked = predicted and because and table.strings(found[2]).str.contains(r"(?s)(^| )\[.+\]$").any()
    return found if is_marked else []


def columns_after_answers(table: Table, texts: Sequence[str] = ()) -> list[str]:
    """The columns to the right of an earlier run's `predicted`, where any further answers of that run are."""
    earlier, columns = earlier_answers(table, texts), table.frame.columns
    return columns[columns.index(earlier[0]) + 1 :] if earlier else []


def listed(names: Sequence[str], most: int = 6) -> str:
    """Column names for a message."""
    shown = [repr(name if len(name) <= 60 else f"{name[:60]}...") for name in names[:most]]
    return ", ".join(shown) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _choices(table: Table) -> str:
    return "one of " + listed([*table.frame.columns, *table.fields], 40)


def _mean_words(cells: pl.Series) -> float:
    sample = cells.filter(cells.str.strip_chars() != "").head(1000).str.head(500)
    return int(sample.str.count_matches(_WORD).sum()) / max(len(sample), 1)
