"""Sorting a Spark data frame with a fitted model."""

import os
from typing import Any

import numpy as np
import polars as pl

from sortal.errors import InputError, needs_extra
from sortal.inference import Model
from sortal.jobs.serving import Served
from sortal.tables.columns import ANSWER_COLUMNS, answer_columns
from sortal.tables.messages import own_words
from sortal.tables.table import Table
from sortal.text.strings import offsets_of
from sortal.vectors.memory import recent

with needs_extra("spark"):
    import pyarrow as pa
    from pyspark.sql import DataFrame
    from pyspark.sql.functions import arrow_udf
    from pyspark.sql.pandas.types import from_arrow_type


def classify(frame: DataFrame, model: Any, text: str = "text") -> DataFrame:
    """`frame` with the columns that `sortal predict` adds: `predicted`, `confidence`, `because`, `review` and any more.

    Parameters
    ----------
    model : a fitted estimator, a `Model`, or the path of a model file on the driver
        It is broadcast, so each executor fetches it once. Executors need sortal installed.
    text : str
        The column of texts. No other column leaves the JVM.
    """
    served = Served.of(_as_model(model))
    matches = [name for name in frame.columns if name.lower() == text.lower()]
    if not matches:
        raise InputError(f"The frame has no column {text!r}. Give text= one of {', '.join(map(repr, frame.columns))}.")
    text = text if text in matches else matches[0]
    shared = frame.sparkSession.sparkContext.broadcast(served)

    def answer(texts: pa.Array) -> pa.Array:
        return _on_executor(shared.value, texts)

    answer_type = from_arrow_type(_answered(served, pl.Series(dtype=pl.String)).type)
    column = frame[f"`{text.replace('`', '``')}`"].cast("string")
    answers = arrow_udf(answer, answer_type)(column)  # type: ignore[call-overload]
    header = Table.of("the frame", pl.DataFrame(schema=list(dict.fromkeys(frame.columns))))
    fields = [field.name for field in answer_type]  # type: ignore[attr-defined]
    names = answer_columns(header, [text], fields[len(ANSWER_COLUMNS) :])
    return frame.withColumns({name: answers[field] for name, field in zip(names, fields, strict=True)})


def _as_model(model: Any) -> Model:
    if isinstance(model, str | os.PathLike):
        return Model.load(model)
    if not isinstance(model, Model) and not hasattr(type(model), "fit_answer"):
        raise InputError(f"Expected a fitted sortal classifier or a model file, but got {type(model).__name__}.")
    return model if isinstance(model, Model) else model.model_


def _on_executor(served: Served, texts: pa.Array) -> pa.StructArray:
    recent.keep_few()
    return _answered(served, pl.Series(texts))


def _answered(served: Served, texts: pl.Series) -> pa.StructArray:
    answers = served.answer(own_words(texts).str.strip_chars().to_arrow(), n_jobs=1)  # Spark runs a task on each core
    columns = {name: _as_arrow(cells) for name, cells in served.columns(answers).items()}
    if answers.chosen is not None:
        categories = served.model.categories
        is_one_type = len(set(map(type, categories))) == 1
        chosen = pa.array(categories if is_one_type else list(map(str, categories))).take(answers.chosen.nonzero()[1])
        offsets = offsets_of(answers.chosen.sum(1)).astype(np.int32)
        columns["predicted"] = pa.ListArray.from_arrays(offsets, chosen, mask=pa.array(answers.category < 0))
    return pa.StructArray.from_arrays(list(columns.values()), list(columns))


def _as_arrow(cells: pl.Series) -> pa.Array:
    return cells.to_arrow().cast(pa.string()) if cells.dtype == pl.String else cells.to_arrow()
