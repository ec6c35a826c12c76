"""Learning from one table or several, and saving the model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from sortal.codebook import Codebook, leaves_of
from sortal.errors import InputError
from sortal.files import StrPath
from sortal.jobs.answers import Tally
from sortal.jobs.remembering import Remembered
from sortal.jobs.settings import Settings
from sortal.tables.columns import earlier_answers
from sortal.tables.examples import Examples, read_examples
from sortal.tables.label_cells import label_key, labels_in
from sortal.tables.streams import is_standard_input, suffix_of
from sortal.tables.writing import TABLE_SUFFIXES, check_output


def train_on_files(
    paths: Sequence[StrPath], output: StrPath, settings: Settings, min_confidence: float = 0.0, indicators: bool = False
) -> Tally:
    """Corrections in earlier outputs are labels. The model remembers the last file's columns. It tallies labels."""
    check_output(output, [*paths, *settings.files])
    if is_standard_input(output) or suffix_of(output) in TABLE_SUFFIXES:
        raise InputError(f"Cannot save a model as {output}. End its name in .sortal, or use `classify` for a table.")
    names = settings.names
    texts, labels, label_columns, earlier = [], list[Any](), list[str](), dict[str, str]()
    for path in paths:  # each file's labels are spelled as in those before it
        examples = read_examples(path, settings.reading, names, is_one_of_several=len(paths) > 1)
        texts.append(examples.texts)
        labels += examples.labels or [None] * len(examples.texts)
        label_columns = examples.label_columns or label_columns
        names = list(dict.fromkeys([*names, *_flat(examples.labels or ())]))
        earlier |= {label_key(name): name for name in _earlier_categories(examples, settings.reading.multi_label)}

    classifier = settings.estimator()
    if earlier and not settings.codebook:  # the corrections alone would name only some of the categories
        classifier.set_params(
            categories=Codebook(leaves_of((earlier | {label_key(name): name for name in names}).values()))
        )
    column = pl.concat(texts)
    model = settings.taught(classifier, column, labels).fit(column, labels).model_
    reading = replace(settings.reading, text=examples.text_columns, label=label_columns)
    Remembered(reading, min_confidence, indicators).keep_in(model)
    model.save(output)
    counts = Counter(dict.fromkeys(model.categories, 0))
    counts.update(_flat(labels))
    return Tally(counts, len(labels), labels.count(None), advice=model.advice)


def _flat(labels: Sequence[Any]) -> list[str]:
    return [name for label in labels if label for name in (label if isinstance(label, list) else [label])]


def _earlier_categories(examples: Examples, separator: str | None) -> list[str]:
    if not (columns := earlier_answers(examples.table, examples.text_columns)):
        return []
    cells = examples.table.strings(columns[0])
    answers = cells.clone().scatter(list(examples.table.corrections), "").unique(maintain_order=True)
    return [name for cell in answers for name in labels_in(cell, separator, ()) or ()]
