"""Measuring how well a table's rows can be sorted, and reporting on it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from sortal.codebook import with_ancestors
from sortal.errors import InputError
from sortal.evaluation.assessment import Assessment
from sortal.evaluation.evaluation import Evaluation, ModelEvaluation
from sortal.files import StrPath
from sortal.inference import Answers, Model
from sortal.jobs.answers import DEFAULT_SEPARATOR, Tally, with_answers
from sortal.jobs.remembering import Remembered
from sortal.jobs.settings import Settings
from sortal.reports.report import Report
from sortal.reports.summaries import Question, Summary, summarise
from sortal.tables.examples import Examples, examples_of, read_examples, with_labels_as, without_teachers_answers
from sortal.tables.label_cells import label_key
from sortal.tables.labels import typed_labels
from sortal.tables.reading import joined
from sortal.tables.table import Reading, Table
from sortal.tables.writing import check_output
from sortal.text.strings import Strings, as_texts

_SEPARATOR = "\0"  # no name has it


def check_report(report: StrPath, inputs: list[StrPath | None], output: StrPath | None = None) -> None:
    check_output(report, inputs)
    if output is not None and Path(report).resolve() == Path(output).resolve():
        raise InputError(f"{report} is given for both the table and the report. Give the report another name.")
    if Path(report).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"Cannot write the report to {report}: it is a web page. End its name in .html.")


def evaluate_file(
    path: StrPath, settings: Settings, test_path: StrPath | None = None, report: StrPath | None = None
) -> Evaluation:
    """Cross-validate on a table's labelled rows, or learn from it and test on the labelled rows of another."""
    if report:
        check_report(report, [path, test_path, *settings.files])
    examples, test = settings.read(path, needs_labels=test_path is None), None
    if test_path is None:
        examples = without_teachers_answers(examples)
    else:
        test = read_examples(test_path, settings.reading, category_names(examples, settings), needs_labels=True)
        test = without_teachers_answers(test)
    classifier = settings.taught(settings.estimator(), examples.texts, examples.labels)
    evaluation = evaluate(examples, classifier, settings.seed, test)
    if report:
        answers = classifier.fit_answer(examples.texts, examples.labels)
        write_report(report, evaluation, classifier.model_, answers, examples, test)
    return evaluation


def evaluate_model(
    model_path: StrPath, path: StrPath, settings: Settings, report: StrPath | None = None
) -> ModelEvaluation:
    """Score a saved model on a table's labelled rows. Of the `settings`, only those for reading can apply."""
    if settings != Settings(settings.reading):
        raise InputError("--model is scored as it was saved. Leave out the options for a classifier, or --model.")
    if report:
        check_report(report, [path, model_path])
    model = Model.load(model_path)
    reading, batches = Remembered.of(model).open(path, settings.reading)
    reading = replace(reading, multi_label=reading.multi_label or (DEFAULT_SEPARATOR if model.multi_label else None))
    examples = without_teachers_answers(examples_of(joined(list(batches)), reading, with_ancestors(model.categories)))
    # Only wrong answers get corrected, so corrections are no test.
    labels = examples.labels or [None] * len(examples.texts)
    typed = typed_labels(
        examples.table, examples.label_columns, reading, {label_key(str(each)) for each in model.categories}
    )
    labels = [None if own is None else label for label, own in zip(labels, typed, strict=True)]
    if all(label is None for label in labels):
        raise InputError(
            f"{examples.table.name} has no labels to test on. Label some rows picked at random in a column called "
            "label, or name one with --label. Corrections in predicted do not count: they are all mistakes."
        )
    examples = with_labels_as(replace(examples, labels=labels), model.categories)
    evaluation = ModelEvaluation(model, as_texts(examples.texts), examples.labels or [])
    if report:
        write_report(report, evaluation, model, model.answer(examples.texts), examples)
    return evaluation


def category_names(examples: Examples, settings: Settings) -> list[str]:
    """Every category that is named, or found among the labels."""
    found = (name for cell in examples.labels or () for name in (cell if isinstance(cell, list) else [cell]))
    return list(dict.fromkeys(filter(None, [*settings.names, *found])))


def evaluate(examples: Examples, classifier: Any, seed: int, test: Examples | None = None) -> Evaluation:
    parts = [examples, test] if test else [examples]
    texts = Strings.concatenate([as_texts(part.texts) for part in parts])
    labels = [label for part in parts for label in part.labels or [None] * len(part.texts)]
    return Evaluation(classifier, texts, labels, len(examples.texts) if test else None, seed)


def write_report(
    path: StrPath,
    evaluation: Assessment,
    model: Model,
    answers: Answers,
    examples: Examples,
    test: Examples | None = None,
) -> None:
    """`answers` are those of `model` for `examples`."""

    def place_of(row: int) -> str:
        if test and row >= len(examples.texts):
            return f"Row {test.table.row_numbers[row - len(examples.texts)]} of {Path(test.table.name).name}"
        return f"Row {examples.table.row_numbers[row]}"

    summary = _summary(examples, model, answers, getattr(evaluation, "estimator", None))
    Report(Path(examples.table.name).name, model, answers, summary, evaluation, place_of).page().save(path)


def _summary(examples: Examples, model: Model, answers: Answers, estimator: Any) -> Summary:
    separator = _SEPARATOR if model.multi_label else None
    labels = pl.Series("label", list(map(_as_cell, examples.labels or [None] * len(examples.texts))), pl.String)
    labels.scatter(list(examples.table.corrections), None)  # they are all mistakes, so no part of a random sample
    table = Table.of("", pl.DataFrame([examples.texts.rename("text"), labels]))
    added = with_answers(table, ["text"], answers, model.categories, separator, Tally()).added
    question = Question(reading=Reading(["text"], "label", separator))
    frame = table.frame.with_columns(added["predicted", "confidence", "review"])
    return summarise(frame, question, categories=model.categories, estimator=estimator)


def _as_cell(label: Any) -> str | None:
    """The separator alone means "none of them"."""
    if isinstance(label, list):
        return _SEPARATOR.join(map(str, label)) or _SEPARATOR
    return None if label is None else str(label)
