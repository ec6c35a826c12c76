"""A model's answers as the columns that users see, and a tally of them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from sortal.codebook import STEP, ancestors_of, levels_of
from sortal.inference import Answers
from sortal.inference.prediction import ANSWERED_BY, SENTIMENTS
from sortal.tables.columns import answer_columns, columns_after_answers, earlier_answers
from sortal.tables.corrections import with_marks
from sortal.tables.label_cells import label_key, split_labels
from sortal.tables.table import Addition, Table, sliced
from sortal.text.strings import Strings

DEFAULT_SEPARATOR = ";"
_FURTHER_COLUMN = re.compile(r"answered_by|level_\d+|sentiments?")


@dataclass
class Tally:
    """Rows per category, in the model's order. `review_column` is where the `to_review` rows say why."""

    categories: Counter[Any] = field(default_factory=Counter)
    rows: int = 0
    without_category: int = 0
    to_review: int = 0
    review_column: str = "review"
    advice: str = ""


def with_answers(
    table: Table,
    texts: Sequence[str],
    answers: Answers,
    categories: Sequence[Any],
    separator: str | None,
    tally: Tally,
    *,
    overrule: bool = False,
    indicators: bool = False,
) -> Addition:
    """`table` with our columns, which are also counted in `tally`. `texts` names the columns that were read.

    `overrule` is for answers that were given without the table's corrections: these then take their place.
    `indicators` adds a column of 0 and 1 for each category.
    """
    separator = separator or DEFAULT_SEPARATOR
    columns = answer_series(answers, categories, separator)
    # What an earlier run added would contradict the new answers.
    earlier, own = columns_after_answers(table, texts), list(map(str, categories))
    indicators = indicators or all(name in earlier and _holds_only(table, name, ["0", "1"]) for name in own)
    for name in filter(_FURTHER_COLUMN.fullmatch, earlier):
        if name not in columns and (name != "sentiment" or _holds_only(table, name, SENTIMENTS)):
            columns[name] = pl.repeat(None, len(table.frame), dtype=pl.String, eager=True)
    names = answer_columns(table, texts, [*list(columns)[4:], *own * indicators])
    added = pl.DataFrame(dict(zip(names, columns.values(), strict=False)))
    added, overruled = with_marks(added, table.corrections, separator, overrule)
    added = _following_predicted(added, names, answers, categories, separator, overruled)
    several = None if answers.chosen is None else separator
    stale = [name for name in earlier if name not in names and _is_indicator(table, texts, name, own)]
    added = added.with_columns(_indicator(added[names[0]], name, several) for name in stale)
    is_row = ~_spacers(table, texts, added.columns)
    if not is_row.all():
        added = added.select(pl.when(pl.Series(is_row)).then(pl.all()))

    if answers.chosen is None:
        categories, places = _shown(answers, categories)
        counts = np.bincount(np.delete(places, overruled) + 1, minlength=len(categories) + 1)[1:]
    else:
        counts = answers.chosen.sum(0) - answers.chosen[overruled].sum(0)
    tally.categories.update(dict(zip(categories, counts.tolist(), strict=True)))
    for cell in added[names[0]].gather(overruled):
        tally.categories.update([cell] if answers.chosen is None else split_labels(cell, separator))
    tally.rows += int(is_row.sum())
    tally.without_category += int((added[names[0]].is_null().to_numpy() & is_row).sum())
    tally.to_review += int((added[names[3]] != "").sum())
    tally.review_column = names[3]
    return Addition(table, added)


def answer_series(answers: Answers, categories: Sequence[Any], separator: str) -> dict[str, pl.Series]:
    """The four usual columns by name, and then those of a tree, of sentiment and of a teacher."""
    paths = list(map(str, categories))
    if answers.chosen is None:
        shown, places = _shown(answers, categories)
        is_one_type = len(set(map(type, shown))) == 1
        predicted = pl.Series([None, *(shown if is_one_type else map(str, shown))]).gather(places + 1)
    else:
        predicted = _joined(answers.chosen, pl.Series(paths).gather(answers.chosen.nonzero()[1]), separator)
    columns = {
        "predicted": predicted,
        "confidence": pl.Series(answers.confidence.astype(np.float64).round(3)),
        "because": _series(answers.because),
        "review": _series(answers.review),
    }
    if answers.levels is not None:
        depth, several = max(len(levels_of(path)) for path in paths), None if answers.chosen is None else separator
        columns |= {f"level_{level + 1}": _level(predicted, level, several) for level in range(depth)}
    if answers.sentiment is not None:
        columns["sentiment"] = pl.Series([None, *SENTIMENTS]).gather(answers.sentiment + 1)
    if answers.sentiments is not None and answers.chosen is not None:
        rows, places = (felt := answers.chosen & (answers.sentiments >= 0)).nonzero()
        pairs = pl.Series(paths).gather(places) + ": " + pl.Series(SENTIMENTS).gather(answers.sentiments[rows, places])
        columns["sentiments"] = _joined(felt, pairs, f"{separator.strip() or separator} ")
    if answers.answered_by is not None:
        columns["answered_by"] = pl.Series(ANSWERED_BY).gather(answers.answered_by)
    return columns


def _holds_only(table: Table, name: str, values: Sequence[str]) -> bool:
    return table.strings(name).is_in([*values, ""]).all()


def _is_indicator(table: Table, texts: Sequence[str], name: str, categories: Sequence[str]) -> bool:
    """Whether an earlier run's --columns wrote a column: it has a 1 only where that run's answer had its name."""
    if not _holds_only(table, name, ["0", "1"]):
        return False
    predicted, _, because, _ = earlier_answers(table, texts)
    said = (table.strings(predicted) + table.strings(because).str.extract(r"(?s) ?(\[.*)").fill_null("")).filter(
        table.strings(name) == "1"
    )
    return said.str.contains(name, literal=True).all() if len(said) else name in categories


def _indicator(predicted: pl.Series, name: str, separator: str | None) -> pl.Series:
    def is_named(cell: str) -> int:
        return int(any(name in (path, *ancestors_of(path)) for path in _paths_in(cell, separator)))

    return _by_cell(predicted, is_named, pl.Int8).fill_null(0).rename(name)


def _series(strings: Strings) -> pl.Series:
    return sliced(strings.utf8.tobytes(), strings.offsets[:-1], np.diff(strings.offsets))


def _shown(answers: Answers, categories: Sequence[Any]) -> tuple[list[Any], np.ndarray]:
    """The categories and the parents that answers stop at, and each answer's place among them, or -1."""
    shown, places = list(categories), answers.category.copy()
    if answers.levels is not None:
        depths = np.array([len(levels_of(category)) for category in categories])
        stopped = np.flatnonzero((places >= 0) & (answers.levels < depths[places]))
        cases, which = np.unique(np.stack([places[stopped], answers.levels[stopped]]), axis=1, return_inverse=True)
        parents = [STEP.join(levels_of(categories[place])[:level]) for place, level in cases.T.tolist()]
        shown += dict.fromkeys(parents)
        places[stopped] = np.array(list(map(shown.index, parents)), int)[which.ravel()]
    return shown, places


def _joined(chosen: np.ndarray, items: pl.Series, separator: str) -> pl.Series:
    """For each row of `chosen`, its `items` in one cell. There is an item for each true entry."""
    frame = pl.DataFrame({"row": chosen.nonzero()[0], "item": items})
    joined = frame.group_by("row", maintain_order=True).agg(pl.col("item").str.join(separator))
    return pl.repeat(None, len(chosen), dtype=pl.String, eager=True).scatter(joined["row"], joined["item"])


def _by_cell(predicted: pl.Series, read: Callable[[str], Any], kind: Any) -> pl.Series:
    cells = predicted.cast(pl.String)
    distinct = cells.drop_nulls().unique()
    return cells.replace_strict(distinct, pl.Series(map(read, distinct), dtype=kind), default=None, return_dtype=kind)


def _paths_in(cell: str, separator: str | None) -> Sequence[str]:
    return split_labels(cell, separator) if separator else [cell]


def _level(predicted: pl.Series, level: int, separator: str | None) -> pl.Series:
    def names(cell: str) -> str | None:
        found = (name for path in _paths_in(cell, separator) for name in levels_of(path)[level : level + 1])
        return (separator or "").join(dict.fromkeys(found)) or None

    return _by_cell(predicted, names, pl.String)


def _following_predicted(
    added: pl.DataFrame,
    names: Sequence[str],
    answers: Answers,
    categories: Sequence[Any],
    separator: str,
    overruled: list[int],
) -> pl.DataFrame:
    """The levels again where a correction overruled an answer, and a column of 0 and 1 for any further `names`."""
    predicted, several = added[names[0]], None if answers.chosen is None else separator
    if overruled and answers.levels is not None:
        levels = names[4 : 4 + max(len(levels_of(category)) for category in categories)]
        added = added.with_columns(_level(predicted, level, several).alias(name) for level, name in enumerate(levels))
    if len(names) > added.width:
        marks = (
            _shown(answers, categories)[1][:, None] == np.arange(len(categories))
            if answers.chosen is None
            else answers.chosen
        )
        marks, keys = marks.astype(np.int8), [label_key(str(category)) for category in categories]
        for row in overruled:
            marks[row] = np.isin(keys, list(map(label_key, _paths_in(str(predicted[row]), several))))
        added = added.hstack(pl.DataFrame(marks, names[added.width :], orient="row"))
    return added


def _spacers(table: Table, texts: Sequence[str], ours: Sequence[str]) -> np.ndarray:
    """Which rows are empty throughout, and should stay so. With only texts and labels, these are just empty texts."""
    own = table.frame.drop(ours, strict=False)
    blank = np.full(len(own), own.width > len(texts) + 1)
    for cells in own:
        if blank.any():
            blank &= (cells.fill_null("") == "" if cells.dtype == pl.String else cells.is_null()).to_numpy()
    return blank
