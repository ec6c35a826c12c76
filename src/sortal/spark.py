"""Sorting a Spark data frame with a fitted model."""

import os
from typing import Any

import numpy as np
import polars as pl

from sortal.errors import InputError, needs_extra
from sortal.inference import Answers, Model
from sortal.tables.columns import ANSWER_COLUMNS, answer_columns
from sortal.tables.table import Table
from sortal.text.strings import Strings, offsets_of

with needs_extra("spark"):
    import pyarrow as pa
    from pyspark.sql import DataFrame
    from pyspark.sql.functions import arrow_udf
    from pyspark.sql.pandas.types import from_arrow_type


def classify(frame: DataFrame, model: Any, text: str = "text") -> DataFrame:
    """`frame` with the columns `predicted`, `confidence`, `because` and `review`, as `sortal predict` adds them.

    Parameters
    ----------
    model : a fitted estimator, a `Model`, or the path of a model file on the driver
        It is broadcast, so each executor fetches it once. Executors need sortal installed.
    text : str
        The column of texts. No other column leaves the JVM.
    """
    fitted = _as_model(model)
    matches = [name for name in frame.columns if name.lower() == text.lower()]
    if not matches:
        raise InputError(f"The frame has no column {text!r}. Give text= one of {', '.join(map(repr, frame.columns))}.")
    text = text if text in matches else matches[0]
    shared = frame.sparkSession.sparkContext.broadcast(fitted)

    def answer(texts: pa.Array) -> pa.Array:
        return _as_arrow(shared.value.answer(texts, n_jobs=1), shared.value)  # Spark runs a task on each core

    answer_type = from_arrow_type(_as_arrow(fitted.answer([]), fitted).type)
    column = frame[f"`{text.replace('`', '``')}`"].cast("string")
    answers = arrow_udf(answer, answer_type)(column)  # type: ignore[call-overload]
    header = Table.of("the frame", pl.DataFrame(schema=list(dict.fromkeys(frame.columns))))
    names = answer_columns(header, [text])
    return frame.withColumns({name: answers[field] for name, field in zip(names, ANSWER_COLUMNS, strict=True)})


def _as_model(model: Any) -> Model:
    if isinstance(model, str | os.PathLike):
        return Model.load(model)
    if not isinstance(model, Model) and not hasattr(type(model), "fit_answer"):
        raise InputError(f"Expected a fitted sortal classifier or a model file, but got {type(model).__name__}.")
    return model if isinstance(model, Model) else model.model_


def _as_arrow(answers: Answers, model: Model) -> pa.StructArray:
    is_one_type = len(set(map(type, model.categories))) == 1
    categories = pa.array(model.categories if is_one_type else list(map(str, model.categories)))
    missing = answers.category < 0
    if answers.chosen is None:
        predicted = categories.take(pa.array(answers.category, mask=missing))
    else:
        offsets = offsets_of(answers.chosen.sum(1)).astype(np.int32)
        chosen = categories.take(answers.chosen.nonzero()[1])
        predicted = pa.ListArray.from_arrays(offsets, chosen, mask=pa.array(missing))
    confidence = pa.array(answers.confidence.astype(np.float64).round(3))
    columns = predicted, confidence, _string_array(answers.because), _string_array(answers.review)
    return pa.StructArray.from_arrays(columns, ANSWER_COLUMNS)


def _string_array(strings: Strings) -> pa.Array:
    buffers = pa.py_buffer(strings.offsets), pa.py_buffer(strings.utf8)
    return pa.LargeStringArray.from_buffers(len(strings), *buffers).cast(pa.string())
