"""A table's header: where it is, and the names in it."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sortal.errors import InputError
from sortal.progress import log
from sortal.tables.cell_kinds import Row

LABEL_NAMES = ("label", "category")
ANSWER_COLUMNS = ("predicted", "confidence", "because", "review")

_SAMPLE_ROWS = 50


def name_key(name: str) -> str:
    """What two spellings of one column's or category's name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


@dataclass(frozen=True)
class Hints:
    """What is known of a header before the file is read.

    expected : keys of names that the caller will look for
    rows : the first and last row of the header, from 1, if the user gave them; (0, 0) for none
    is_certain : whether this kind of file always has a header
    """

    expected: Collection[str]
    rows: tuple[int, int | None] | None = None
    is_certain: bool = False

    @property
    def sample_size(self) -> int:
        return _SAMPLE_ROWS + (max(self.rows[0], self.rows[1] or 0) if self.rows else 0)


def header_rows(given: str | None) -> tuple[int, int | None] | None:
    """The value of --header as `Hints.rows`."""
    if given is None:
        return None
    if given.strip().lower() in ("none", "0"):
        return 0, 0
    found = re.fullmatch(r"([1-9]\d{0,3})(?:-(\d{1,4}))?", given.strip())
    if not found or int(found[2] or found[1]) < int(found[1]):
        raise InputError(f"--header is {given!r}. Give a row's number such as 3, several such as 1-3, or none.")
    return int(found[1]), int(found[2]) if found[2] else None


class Head(NamedTuple):
    """Of a file's rows, those before `row` are titles, and those from `end` are data. The first between has names."""

    row: int
    end: int
    is_doubtful: bool = False
    is_guess: bool = False  # likely, but worth a notice

    def names(self, rows: Sequence[Row]) -> list[str]:
        if self.end > self.row:
            return list(rows[self.row]) if self.row < len(rows) else []
        return [f"column {place + 1}" for place in range(max(map(len, rows[self.row :])))]

    def fields(self, rows: Sequence[Row], name: str) -> dict[str, Any]:
        """What a `Table` holds of the rows above its data. Refuses a header that is in doubt."""
        if self.end > len(rows):
            raise InputError(f"--header names row {self.end:,}, but {name} has {len(rows):,} rows.")
        if self.is_doubtful:
            raise InputError(
                f"Row {self.row + 1} of {name}, {', '.join(rows[self.row])[:60]!r}, reads like the rows below it, so "
                f"the header may be missing. Give --header none if it is, or else --header {self.row + 1}."
            )
        if self.is_guess:
            log.warning(f"Took {rows[self.row][0][:60]!r} for the column's name. If it is a text, give --header none.")
        header_row = self.row + 1 if self.end > self.row else 0
        return {"header_row": header_row, "titles": rows[: self.row], "subheader": rows[self.row + 1 : self.end]}


def distinct_names(header: Sequence[str]) -> list[str]:
    """Names for a frame: trimmed, with its position added to a name that is empty or repeated."""
    names: dict[str, None] = {}
    for position, typed in enumerate(header, 1):
        name = typed.strip() or f"column {position}"
        while name in names:
            name += f" ({position})"
        names[name] = None
    return list(names)
