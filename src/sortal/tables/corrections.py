"""Telling what a person typed into `predicted` from what we wrote there.

Each `because` ends with a mark: the answer that it explains, in brackets. It is text in the row itself, so it survives
sorting, filtering, number formats and saving in another format. A `predicted` that differs from its mark was typed.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from sortal.progress import log
from sortal.tables.columns import earlier_answers
from sortal.tables.label_cells import Labels, label_key, undefused
from sortal.tables.table import Addition, Correction, Table, as_strings

_CORRECTED, _OVER, _NO_CATEGORY = "corrected by hand", " from ", "no category"
_MARK = r"(?s)(?:^| )\[(.+)\]$"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NUMERAL = re.compile(rf"(?i)(?=.*\d)(?:[\d\W]|[ap]m|{_MONTH})+")


class Edit(NamedTuple):
    """A `predicted` cell that a person typed. If that was before the last run, `overruled` is the label it then had."""

    cell: str
    overruled: str | None

    def stands(self, labels: Labels | None) -> bool:
        """Whether it is newer than the row's own `labels`."""
        return self.overruled is None or not labels or _letters("".join(labels)) == _letters(self.overruled)


def find_edits(table: Table, texts: Sequence[str], known: Collection[str]) -> dict[int, Edit]:
    """By row, the edits in an earlier output. `known` are keys of the categories that are given."""
    if not (names := earlier_answers(table, texts)):
        return {}
    predicted, confidence, because, review = (
        table.strings(name).str.strip_chars() if name in table.frame.columns else pl.lit("") for name in names
    )
    cells = pl.select(cell=predicted, confidence=confidence, because=because, review=review).with_row_index()
    cells = cells.with_columns(mark=pl.col("because").str.extract(_MARK))
    marks = cells["mark"].drop_nulls().unique()
    is_marked = 2 * cells["mark"].count() > (cells["because"] != "").sum()
    # Where most reasons have no mark, the output is not ours or is an older release's. We never gave a category with
    # neither a reason nor a note, or with no confidence.
    is_bare = (pl.col("because") == "") & ((pl.col("review") == "") | pl.col("confidence").str.contains(r"^0[.,0%]*$"))
    is_same = pl.col("because").str.ends_with("[" + pl.col("cell") + "]")
    cells = cells.filter(pl.col("cell") != "", ~is_same, pl.col("mark").is_not_null() | is_bare | is_marked)
    known = {*known, *map(label_key, marks)}
    edits = {}
    for row, cell, mark in cells.select("index", "cell", "mark").iter_rows():
        if mark is None:
            if is_marked or label_key(cell) in known:
                edits[row] = Edit(cell, None)
        elif mark.startswith(_CORRECTED):
            edits[row] = Edit(cell, mark.removeprefix(_CORRECTED).removeprefix(_OVER))
        elif not _is_restyled(undefused(cell), mark, known):
            edits[row] = Edit(cell, None)
    return edits


def correction_of(cell: str, overruled: Labels | None) -> Correction:
    """The mark remembers a label that was overruled, so that a later change of that label is seen to be newer."""
    return Correction(cell, _CORRECTED + (_OVER + "; ".join(overruled) if overruled else ""))


def with_marks(
    added: pl.DataFrame, corrections: Mapping[int, Correction], separator: str, overrule: bool
) -> tuple[pl.DataFrame, list[int]]:
    """Answer columns, our four first, with a mark in each `because`; and the rows whose answers were overruled.

    Unless `overrule`, the answers were given with the corrections as labels, so one that differs has a newer label.
    """
    predicted, _, because, *_ = added.columns
    answers = as_strings(added[predicted])
    given = zip(corrections, answers.gather(list(corrections)).fill_null(""), strict=True)
    differing = {row for row, answer in given if not _agrees(answer, corrections[row].cell, separator)}
    kept = [row for row in corrections if overrule or row not in differing]
    overruled = sorted(differing) if overrule else []
    marks = answers.clone()
    if overruled:
        added = added.select(pl.when(~pl.int_range(pl.len()).is_in(overruled)).then(pl.all()))
    if kept:
        marks.scatter(kept, [corrections[row].mark for row in kept])
        added = added.with_columns(answers.scatter(kept, [corrections[row].cell for row in kept]))
    reason = pl.col(because).fill_null("")
    marked = (reason + " [" + marks.fill_null(_NO_CATEGORY) + "]").str.strip_prefix(" ")
    return added.with_columns(pl.when(marks.is_null() & (reason == "")).then(reason).otherwise(marked)), overruled


def note_replaced(addition: Addition, texts: Sequence[str]) -> None:
    """Say how many answers changed that had no mark, since any of them may have been a correction."""
    table, added = addition
    if names := earlier_answers(table, texts):
        before, after = table.strings(names[0]), as_strings(added[names[0]]).fill_null("")
        is_unmarked = ~table.strings(names[2]).str.strip_chars().str.contains(_MARK)
        is_unmarked.scatter(list(table.corrections), False)
        if count := (is_unmarked & (before != "") & (before != after)).sum():
            log.warning(
                f"Rows whose {names[0]!r} changed: {count:,}. {table.name} does not show which were corrected by hand. "
                "Put any such corrections in a column called label, or type them into the new output."
            )


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())


def _agrees(answer: str, cell: str, separator: str) -> bool:
    """Whether `answer` is what the label `cell` leads to. A label may name only a parent."""
    given, typed = ({label_key(part) for part in each.split(separator)} - {""} for each in (answer, cell))
    below = {key: {each for each in given if f"{each}>".startswith(f"{key}>")} for key in typed}
    return all(below.values()) and given == set().union(*below.values())


def _is_restyled(cell: str, mark: str, known: Collection[str]) -> bool:
    """Whether `cell` is `mark` as a spreadsheet rewrites it: 01 as 1, 1.10 as 1,1, or 1-2 as a date."""
    if label_key(cell) == label_key(mark):
        return True
    try:
        return float(cell.replace(",", ".")) == float(mark.replace(",", "."))
    except ValueError:
        is_code = cell.isdecimal() and len(cell) < 5  # a longer one is a date's serial number
        return not is_code and label_key(cell) not in known and all(map(_NUMERAL.fullmatch, (cell, mark)))
