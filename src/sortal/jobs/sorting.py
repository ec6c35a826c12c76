"""The main jobs: sort a table, train a model on one, and sort another with that model."""

from collections import Counter
from collections.abc import Iterator

from sortal.errors import InputError
from sortal.files import StrPath
from sortal.inference import Model
from sortal.jobs.answers import Tally, with_answers
from sortal.jobs.settings import Settings
from sortal.progress import log
from sortal.tables.columns import listed, text_columns, texts_of
from sortal.tables.corrections import note_replaced
from sortal.tables.examples import source_of, with_corrections
from sortal.tables.reading import read_batches
from sortal.tables.streams import is_standard_input, suffix_of
from sortal.tables.table import Addition, Reading
from sortal.tables.writing import TABLE_SUFFIXES, check_output, check_table_output, write_table


def classify_file(
    path: StrPath,
    output: StrPath | None,
    settings: Settings,
    min_confidence: float = 0.0,
    report: StrPath | None = None,
) -> Tally:
    """Learn from a table's own rows, and write it out with an answer for each."""
    from sortal.jobs.evaluating import check_report, evaluate, write_report  # `predict` must not load scikit-learn

    check_table_output(output, [path, *settings.files])
    if report:
        check_report(report, [path, *settings.files], output)
    examples, classifier, tally = settings.read(path), settings.estimator(), Tally()
    answers = classifier.fit_answer(examples.texts, examples.labels, min_confidence)
    categories, separator = classifier.model_.categories, settings.reading.multi_label
    addition = with_answers(examples.table, examples.text_columns, answers, categories, separator, tally)
    note_replaced(addition, examples.text_columns)
    write_table([addition], output)
    if report:
        write_report(report, evaluate(examples, settings), classifier.model_, answers, examples)
    return tally


def train_on_file(path: StrPath, output: StrPath, settings: Settings) -> Tally:
    """Learn from a table and save the model. The tally is of the labels."""
    check_output(output, [path, *settings.files])
    if is_standard_input(output) or suffix_of(output) in TABLE_SUFFIXES:
        raise InputError(f"Cannot save a model as {output}. End its name in .sortal, or use `classify` for a table.")
    examples = settings.read(path)
    model = settings.estimator().fit(examples.texts, examples.labels).model_
    model.save(output)
    labelled = [label for label in examples.labels or () if label is not None]
    counts = Counter(dict.fromkeys(model.categories, 0))
    counts.update((label for labels in labelled for label in labels) if model.multi_label else labelled)
    return Tally(counts, len(examples.texts), len(examples.texts) - len(labelled))


def predict_file(
    model_path: StrPath, path: StrPath, output: StrPath | None, reading: Reading, min_confidence: float = 0.0
) -> Tally:
    """Write a table out with a saved model's answer for each row, a batch at a time. Labels in it are not read."""
    check_table_output(output, [model_path, path])
    model, tally = Model.load(model_path), Tally()

    def answered() -> Iterator[Addition]:
        columns: list[str] = []
        for table in read_batches(path, reading):
            if not columns:
                columns = text_columns(table, reading)
                log.info(f"Reading {source_of(table)}: texts in {listed(columns)}.")
            table = with_corrections(table, reading, columns, map(str, model.categories))
            answers = model.answer(texts_of(table, columns), min_confidence)
            yield with_answers(table, columns, answers, model.categories, reading.multi_label, tally, overrule=True)

    write_table(answered(), output)
    return tally
