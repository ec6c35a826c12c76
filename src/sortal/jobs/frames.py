"""The jobs on pandas and polars data frames."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from sortal.codebook import as_codebook, with_ancestors
from sortal.errors import InputError
from sortal.progress import log
from sortal.reports.summaries import Question, summarise
from sortal.tables.dates import DateOrder
from sortal.tables.header import distinct_names
from sortal.tables.labels import label_columns
from sortal.tables.table import Reading, Table

Columns = str | Sequence[str] | None


def classify(
    frame: Any,
    categories: Any = None,
    *,
    text: Columns = None,
    label: Columns = None,
    multi_label: bool | str = False,
    min_confidence: float = 0.0,
    columns: bool = False,
    **options: Any,
) -> Any:
    """A copy of a frame with the columns that `sortal classify` adds. Its index and its own columns stay as they are.

    Parameters
    ----------
    frame : pandas or polars DataFrame
    categories : optional
        A `Codebook`, names, a dict of names and descriptions, or what `--categories` takes. By default, the labels'.
    text : str or list of str, optional
        The column of texts. By default, the one called "text", or the only one with prose.
    label : str or list of str, optional
        The column of labels, blank where a row has none. By default, one called "label" or "category".
    multi_label : bool or str
        Whether a row may have several categories; or what stands between them, if that is not ";".
    min_confidence : float
        Rows with less confidence get no category.
    columns : bool
        Whether to add a column of 0 and 1 for each category.
    **options
        For `ConceptClassifier`, such as `other` or `sentiment`.
    """
    from sortal.estimator.concept import ConceptClassifier
    from sortal.jobs.answers import DEFAULT_SEPARATOR, Tally
    from sortal.jobs.settings import read_categories
    from sortal.jobs.sorting import sort_examples
    from sortal.tables.examples import examples_of, with_labels_as

    is_file = isinstance(categories, str | os.PathLike)
    table, book = as_table(frame), read_categories(os.fspath(categories)) if is_file else as_codebook(categories)
    names = [*with_ancestors(book.paths), *([] if options.get("other") is None else [options["other"]])]
    reading = Reading(_listed(text), _listed(label))
    kinds = [table.cells(column).dtype for column in label_columns(table, reading, reading.text, ())]
    if multi_label or pl.List in kinds:
        reading = replace(reading, multi_label=multi_label if isinstance(multi_label, str) else DEFAULT_SEPARATOR)
    examples = examples_of(table, reading, names)
    if examples.label_column and not reading.multi_label and kinds and kinds[0].is_numeric():  # they stay numbers
        numbers = table.frame[examples.label_column].drop_nulls().drop_nans().unique()
        names = [*(int(each) if each == int(each) else each for each in numbers), *names]
    classifier = ConceptClassifier(book or None, multi_label=bool(reading.multi_label), **options)
    tally = Tally()
    _, addition = sort_examples(
        with_labels_as(examples, names), classifier, reading.multi_label, min_confidence, tally, columns
    )
    if tally.advice:
        log.warning(tally.advice)
    if isinstance(frame, pl.DataFrame):
        return frame.with_columns(addition.added)
    return frame.assign(**{cells.name: cells.to_numpy() for cells in addition.added})


def summary(
    frame: Any,
    by: Columns = None,
    *,
    sum: Columns = None,
    weight: str | None = None,
    text: Columns = None,
    label: str | None = None,
    multi_label: str | None = None,
    dates: DateOrder | None = None,
) -> Any:
    """Each category's count and share in a sorted frame, as one long frame of the same library.

    Parameters
    ----------
    frame : pandas or polars DataFrame
        With the column `predicted`, as `classify` gives it.
    by : str or list of str, optional
        Columns to split by. "Date:month" splits a column of dates by day, week, month, quarter or year.
    sum : str or list of str, optional
        Columns of numbers to add up in each category.
    weight : str, optional
        The column of survey weights.
    text, label : str, optional
        As for `classify`. Labels on a random sample correct the shares, and give them ranges.
    multi_label : str, optional
        What stands between several categories in a cell, if it is not plain from the cells.
    dates : "dmy" or "mdy", optional
        How to read 03/04/2026, if no other cell settles it.

    Returns
    -------
    DataFrame
        A column for each of `by`, then `category`, `count` and `share`, then any others.
    """
    question = Question(_listed(by), _listed(sum), weight, dates, Reading(_listed(text), _listed(label), multi_label))
    result = summarise(as_table(frame), question)
    for notice in result.notices:
        log.warning(notice)
    log.info(result.reliability)
    return result.table if isinstance(frame, pl.DataFrame) else _as_pandas(result.table)


def as_table(frame: Any) -> Table:
    """The frame's cells in polars. Its rows are numbered from 0, as `iloc` has them."""
    if isinstance(frame, pl.DataFrame):
        return Table.of("The frame", frame, 0)
    if not hasattr(frame, "iloc") or frame.ndim != 2:
        raise InputError(f"Give a pandas or polars DataFrame, not a {type(frame).__name__}.")
    names = distinct_names([str(name) for name in frame.columns])
    return Table.of(
        "The frame", pl.DataFrame([_as_series(name, frame.iloc[:, at]) for at, name in enumerate(names)]), 0
    )


def _as_series(name: str, cells: Any) -> pl.Series:
    """polars' own conversion needs pyarrow, and refuses a column of mixed types, which spreadsheets often give.

    It also loses the order of categories, and has no periods or intervals.
    """
    if str(cells.dtype).startswith(("period", "interval")):
        cells = cells.astype("category")
    if cells.dtype == "category" and cells.cat.categories.dtype.kind not in "iufbM":
        names = pl.Series(name, list(map(str, cells.cat.categories)), pl.String)
        codes = pl.Series(cells.cat.codes.to_numpy()).replace(-1, None)
        return (names.cast(pl.Enum(names.unique(maintain_order=True))) if cells.cat.ordered else names).gather(codes)
    try:
        return pl.from_pandas(cells).rename(name)  # type: ignore[return-value,arg-type]
    except (ImportError, TypeError, ValueError, OverflowError, NotImplementedError):
        values = cells.astype(object).where(cells.notna(), None).tolist()
        if len({type(value) for value in values if value is not None}) > 1:
            values = [None if value is None else str(value) for value in values]
        return pl.Series(name, values, strict=False)


def _as_pandas(frame: pl.DataFrame) -> Any:
    import pandas as pd

    return pd.DataFrame({cells.name: cells.to_numpy() for cells in frame})


def _listed(columns: Any) -> tuple[str, ...]:
    return tuple(map(str, [] if columns is None else [columns] if isinstance(columns, str | int) else columns))
