"""Whether a row reads like the rows below it, or like names for them."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_low

Row = Sequence[str]

# What one cell says of its row: above zero that it is data, below zero that it is a name.
FITS, PROSE, SHORT, NEW_VALUE, NAME_LIKE, MISFITS = 1.0, 0.5, -0.25, -0.5, -1.0, -2.0

_NUMBER = re.compile(r"[-+(]?[$€£¥]? ?[-+]?\d[\d.,' ]*(?:[eE][-+]?\d+)? ?[%$€£¥)]?")
_DATE = re.compile(
    r"(?i)(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?[-/ ][a-z]{3,9}[-/ ]\d{2,4}|\d\d?:\d\d)(?:[ T:,].{0,24})?"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_MISSING = {"na", "n/a", "#n/a", "nan", "null", "none", "unknown", "-", "?"}
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]")
_QUESTION_MARKS = ("?", "？", ":", "：")
_ASKING = re.compile(
    r"(?i)(?:what|which|why|how|q\d+|if (?:yes|no|so|other)|(?:please )?(?:describe|explain|tell us))\b"
)
_NAMING = re.compile(
    r"(?i)\b(?:answer|body|comment|content|description|feedback|message"
    r"|note|reason|remark|response|review|subject|suggestion|summary|text|title)s?\b"
)
_THING = re.compile(r"(?i)(?:.* )?(?:name|product|item|complaint|ticket|question|query|sentence|tweet|verbatim)s?")
_CODE = re.compile(r"[^\W\d]\w*[\d_]\w*")
_FIRST_PERSON = re.compile(r"(?i)\b(?:i|my|me)\b")
_PROSE_WORDS, _NAME_WORDS = 4, 6


def shape_of(cell: str) -> str | None:
    """What a number, date, address or id has in common with others of its column. Words have no shape."""
    cell = cell.strip()
    if _DATE.fullmatch(cell):
        return "date"
    if _NUMBER.fullmatch(cell):
        return "number"
    if " " in cell or len(cell) > 200 or _UNSPACED.search(cell):
        return None
    if "@" in cell[1:] or "://" in cell:
        return "address"
    if not re.search(r"\d", cell):
        return None
    return f"id of {len(cell)}" if len(cell) >= 12 else re.sub(r"\d+", "9", cell)


def common_shape(cells: Sequence[str]) -> str | None:
    """The shape that most of `cells` have, if any."""
    shapes = Counter(shape_of(cell) for cell in cells if cell.casefold() not in _MISSING)
    shape, count = shapes.most_common(1)[0] if shapes else (None, 0)
    return shape if count > 0.7 * shapes.total() else None


def filled_cells(rows: Sequence[Row], column: int) -> list[str]:
    return [cell for row in rows if column < len(row) and (cell := row[column].strip())]


def word_count(cell: str) -> int:
    return len(cell[:500].split()) + len(_UNSPACED.findall(cell[:500])) // 2


def is_prose(cells: Sequence[str]) -> bool:
    return bool(cells) and median_low(map(word_count, cells)) >= _PROSE_WORDS


def is_question(cell: str) -> bool:
    return cell.rstrip(" *").endswith(_QUESTION_MARKS)


def is_name_like(cell: str) -> bool:
    """Whether a cell reads like the name of a column of texts, or like a survey's question."""
    is_name = word_count(cell) <= _NAME_WORDS and _NAMING.search(cell.replace("_", " "))
    return bool(is_name or is_question(cell) or _ASKING.match(cell)) and not _FIRST_PERSON.search(cell)


def is_plain_name(cell: str) -> bool:
    """Whether a cell is too much like a column's name to be one of its texts."""
    return word_count(cell) < 3 and is_name_like(cell)


def may_name_things(cell: str) -> bool:
    """Whether a cell is a code such as Q5, or says what kind of thing the cells below it are."""
    return bool(_CODE.fullmatch(cell) or _THING.fullmatch(cell))


def votes(row: Row, below: Sequence[Row]) -> list[float]:
    """For each filled cell of `row`, how it compares with its column in the rows `below`."""
    below = [other for other in below if other != row]  # exports that were pasted together repeat their header
    return [_vote(cell.strip(), filled_cells(below, column)) for column, cell in enumerate(row) if cell.strip()]


def _vote(cell: str, column: Sequence[str]) -> float:
    if not column or cell.casefold() in _MISSING:
        return 0
    if shape := common_shape(column):
        is_lone_year = _YEAR.fullmatch(cell) and not any(len(other) == len(cell) for other in column)
        return FITS if cell in column or (shape_of(cell) == shape and not is_lone_year) else MISFITS
    if is_prose(column):
        is_usual = word_count(cell) >= _PROSE_WORDS and 3 * sum(map(is_name_like, column)) > len(column)
        if is_name_like(cell) and not is_usual:
            return NAME_LIKE
        return PROSE if word_count(cell) >= _PROSE_WORDS else SHORT
    if cell in column:
        return FITS
    if len(column) < 2 * len(set(column)):
        return 0
    is_only_question = is_question(cell) and is_name_like(cell) and not any(map(is_question, column))
    return MISFITS if is_only_question else NEW_VALUE
