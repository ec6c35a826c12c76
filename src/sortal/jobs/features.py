"""Turning a user's texts into feature files for other learning tools."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import numpy as np
from scipy.sparse import csr_array

from sortal.errors import InputError
from sortal.files import StrPath, replacing, saved_as
from sortal.progress import log
from sortal.tables.feature_files import FeatureTable, feature_format
from sortal.tables.table import Reading
from sortal.tables.writing import check_output
from sortal.theses.corpora import Corpus, Document
from sortal.theses.data import read_corpus
from sortal.theses.koirala.vectorizer import ConceptVectorizer


def export_features(
    path: StrPath,
    output: Path | None,
    vectorizer: ConceptVectorizer,
    reading: Reading | None = None,
    *,
    test: StrPath | None = None,
    categories: Sequence[str] = (),
    sparse: bool = False,
    other_inputs: Sequence[StrPath | None] = (),
) -> None:
    """Write the features of `path` to `output`, or as CSV to standard output.

    Test texts get the same columns and categories, in a file named like `output` with "-test" before its suffix.
    """
    file_format = feature_format(output) if output else "csv"
    if sparse and file_format == "csv":
        raise InputError("CSV has no sparse form. Leave out --sparse, or give -o a name that ends in .arff.")
    corpus = read_corpus(path, reading, test)
    corpus = corpus.only(categories) if categories else corpus
    if output is None:
        if corpus.test:
            raise InputError("Training and test texts go to two files. Name the first with -o, such as -o train.arff.")
        feature_tables(corpus, vectorizer)[0].write(sys.stdout.buffer, file_format)
        return

    outputs = [output, output.with_stem(f"{output.stem}-test")] if corpus.test else [output]
    keys = [output.with_name(f"{output.name}.json")] if file_format == "svmlight" else []
    for file in outputs + keys:
        check_output(file, [path, test, *other_inputs])
    tables = feature_tables(corpus, vectorizer)
    with ExitStack() as files:  # the files belong together, so none is replaced until all are written

        def opened(file: Path) -> BinaryIO:
            return files.enter_context(files.enter_context(replacing(file)).open("wb"))

        for file, table in zip(outputs, tables, strict=True):
            table.write(opened(file), file_format, sparse)
        for file in keys:
            opened(file).write(tables[0].svmlight_key())
    for file, table in zip(outputs, tables, strict=True):
        log.info(f"Wrote {len(table.labels):,} rows of {len(table.names):,} features to {saved_as(file)}.")
    for file in keys:
        log.info(f"Wrote the names of the numbered features and categories to {saved_as(file)}.")


def feature_tables(corpus: Corpus, vectorizer: ConceptVectorizer) -> list[FeatureTable]:
    """A table for the training texts, which choose the features, and one for any test texts.

    The formats have one category to a row, so a text with several is listed once for each.
    """
    categories = sorted({label for document in corpus.train + corpus.test for label in document.labels})

    def table(values: csr_array, documents: list[Document]) -> FeatureTable:
        rows, labels = zip(
            *((row, label) for row, document in enumerate(documents) for label in document.labels or [None]),
            strict=True,
        )
        return FeatureTable(
            csr_array(values, dtype=np.float32)[list(rows)], list(vectorizer.vocabulary_), list(labels), categories
        )

    texts, labels = [document.text for document in corpus.train], [document.labels for document in corpus.train]
    tables = [table(vectorizer.fit_transform(texts, labels), corpus.train)]
    if corpus.test:
        tables.append(table(vectorizer.transform([document.text for document in corpus.test]), corpus.test))
    return tables
