"""The main jobs: sort a table by what it holds itself, or with a saved model."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from sortal.codebook import with_ancestors
from sortal.files import StrPath
from sortal.inference import Answers, Model
from sortal.jobs.answers import Tally, with_answers
from sortal.jobs.remembering import Remembered
from sortal.jobs.settings import Settings
from sortal.progress import log
from sortal.tables.columns import listed, text_columns, texts_of
from sortal.tables.corrections import note_replaced
from sortal.tables.examples import Examples, source_of, with_corrections
from sortal.tables.table import Addition, Reading
from sortal.tables.writing import check_table_output, write_table

_SAMPLE = 400  # texts, to compare with those that a model learned on


def classify_file(
    path: StrPath,
    output: StrPath | None,
    settings: Settings,
    min_confidence: float = 0.0,
    report: StrPath | None = None,
    indicators: bool = False,
) -> Tally:
    """Learn from a table's own rows, and write it out with an answer for each."""
    from sortal.jobs.evaluating import check_report, evaluate, write_report  # `predict` must not load scikit-learn

    check_table_output(output, [path, *settings.files])
    if report:
        check_report(report, [path, *settings.files], output)
    examples, classifier, tally = settings.read(path), settings.estimator(), Tally()
    classifier = settings.taught(classifier, examples.texts, examples.labels)
    answers, addition = sort_examples(
        examples, classifier, settings.reading.multi_label, min_confidence, tally, indicators
    )
    write_table([addition], output)
    if report:
        write_report(report, evaluate(examples, classifier, settings.seed), classifier.model_, answers, examples)
    return tally


def sort_examples(
    examples: Examples, classifier: Any, separator: str | None, min_confidence: float, tally: Tally, indicators: bool
) -> tuple[Answers, Addition]:
    """Fit `classifier` on a table's own rows, and answer them."""
    answers = classifier.fit_answer(examples.texts, examples.labels, min_confidence)
    categories, tally.advice = classifier.model_.categories, classifier.model_.advice
    addition = with_answers(
        examples.table, examples.text_columns, answers, categories, separator, tally, indicators=indicators
    )
    note_replaced(addition, examples.text_columns)
    return answers, addition


def predict_file(
    model_path: StrPath,
    path: StrPath,
    output: StrPath | None,
    reading: Reading,
    min_confidence: float | None = None,
    indicators: bool | None = None,
) -> Tally:
    """Write a table out with a saved model's answer for each row, a batch at a time. Labels in it are not read.

    An option that is not given is the one that the model was trained with.
    """
    check_table_output(output, [model_path, path])
    model, tally, sample = Model.load(model_path), Tally(), pl.Series(dtype=pl.String)
    remembered = Remembered.of(model)
    least = remembered.min_confidence if min_confidence is None else min_confidence
    indicators = remembered.indicators if indicators is None else indicators
    reading, batches = remembered.open(path, reading)
    reading = replace(reading, label=None)

    def answered() -> Iterator[Addition]:
        nonlocal sample
        columns: list[str] = []
        for table in batches:
            if not columns:
                columns = text_columns(table, reading)
                log.info(f"Reading {source_of(table)}: texts in {listed(columns)}.")
            table = with_corrections(table, reading, columns, map(str, with_ancestors(model.categories)))
            texts = texts_of(table, columns)
            sample = _sample_of(pl.concat([sample, texts]))
            answers = model.answer(texts, least)
            yield with_answers(
                table,
                columns,
                answers,
                model.categories,
                reading.multi_label,
                tally,
                overrule=True,
                indicators=indicators,
            )

    write_table(answered(), output)
    if drift := model.drift(sample):
        log.warning(f"{drift} `sortal discover` with your --categories finds the themes that are new.")
    return tally


def _sample_of(texts: pl.Series) -> pl.Series:
    """The distinct texts with the lowest hashes: a fair sample, whichever batches they came in."""
    hashes = texts.hash()
    return texts.filter(hashes.is_in(hashes.unique().bottom_k(_SAMPLE).implode())).unique(maintain_order=True)
