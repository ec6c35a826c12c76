"""A model's answers as the four columns that users see, and a tally of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from sortal.inference import Answers
from sortal.tables.columns import answer_columns
from sortal.tables.corrections import with_marks
from sortal.tables.label_cells import split_labels
from sortal.tables.table import Addition, Table, sliced
from sortal.text.strings import Strings

DEFAULT_SEPARATOR = ";"


@dataclass
class Tally:
    """Rows per category, in the model's order. `review_column` is where the `to_review` rows say why."""

    categories: Counter[Any] = field(default_factory=Counter)
    rows: int = 0
    without_category: int = 0
    to_review: int = 0
    review_column: str = "review"


def with_answers(
    table: Table,
    texts: Sequence[str],
    answers: Answers,
    categories: Sequence[Any],
    separator: str | None,
    tally: Tally,
    *,
    overrule: bool = False,
) -> Addition:
    """`table` with our four columns, which are also counted in `tally`. `texts` names the columns that were read.

    `overrule` is for answers that were given without the table's corrections: these then take their place.
    """
    names = answer_columns(table, texts)
    columns = [
        _predicted(answers, categories, separator or DEFAULT_SEPARATOR),
        pl.Series(answers.confidence.astype(np.float64).round(3)),
        _series(answers.because),
        _series(answers.review),
    ]
    added = pl.DataFrame(dict(zip(names, columns, strict=True)))
    added, overruled = with_marks(added, table.corrections, separator or DEFAULT_SEPARATOR, overrule)
    is_row = ~_spacers(table, texts, names)
    if not is_row.all():
        added = added.select(pl.when(pl.Series(is_row)).then(pl.all()))

    if answers.chosen is None:
        counts = np.bincount(np.delete(answers.category, overruled) + 1, minlength=len(categories) + 1)[1:]
    else:
        counts = answers.chosen.sum(0) - answers.chosen[overruled].sum(0)
    tally.categories.update(dict(zip(categories, counts.tolist(), strict=True)))
    for cell in added[names[0]].gather(overruled):
        tally.categories.update(
            [cell] if answers.chosen is None else split_labels(cell, separator or DEFAULT_SEPARATOR)
        )
    tally.rows += int(is_row.sum())
    tally.without_category += int((added[names[0]].is_null().to_numpy() & is_row).sum())
    tally.to_review += int((added[names[-1]] != "").sum())
    tally.review_column = names[-1]
    return Addition(table, added)


def _series(strings: Strings) -> pl.Series:
    return sliced(strings.utf8.tobytes(), strings.offsets[:-1], np.diff(strings.offsets))


def _predicted(answers: Answers, categories: Sequence[Any], separator: str) -> pl.Series:
    if answers.chosen is None:
        is_one_type = len(set(map(type, categories))) == 1
        return pl.Series([None, *(categories if is_one_type else map(str, categories))]).gather(answers.category + 1)
    rows, places = np.nonzero(answers.chosen)
    chosen = pl.DataFrame({"row": rows, "name": pl.Series(map(str, categories)).gather(places)})
    joined = chosen.group_by("row", maintain_order=True).agg(pl.col("name").str.join(separator))
    return pl.repeat(None, len(answers.chosen), dtype=pl.String, eager=True).scatter(joined["row"], joined["name"])


def _spacers(table: Table, texts: Sequence[str], ours: Sequence[str]) -> np.ndarray:
    """Which rows are empty throughout, and should stay so. With only texts and labels, these are just empty texts."""
    own = table.frame.drop(ours, strict=False)
    blank = np.full(len(own), own.width > len(texts) + 1)
    for cells in own:
        if blank.any():
            blank &= (cells.fill_null("") == "" if cells.dtype == pl.String else cells.is_null()).to_numpy()
    return blank
