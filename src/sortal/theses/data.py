"""A study's data: a published corpus, or a user's labelled table split for training and testing."""

from pathlib import Path

from sortal.errors import InputError
from sortal.evaluation.splits import stratified_folds
from sortal.files import StrPath
from sortal.progress import log
from sortal.tables.examples import read_examples
from sortal.tables.streams import name_of
from sortal.tables.table import Reading
from sortal.theses.corpora import Corpus, Document, read_published


def read_corpus(
    path: StrPath, reading: Reading | None = None, test: StrPath | None = None, *, needs_labels: bool = False
) -> Corpus:
    """A published corpus with its own split, or every row of a table as training texts and of `test` as test texts."""
    if published := read_published(path):
        if test is not None:
            raise InputError(f"{published.name} comes with its own test texts. Leave out --test.")
        return published

    def documents(source: StrPath, categories: list[str]) -> list[Document]:
        examples = read_examples(source, reading, categories, needs_labels=needs_labels)
        labels = examples.labels or [None] * len(examples.texts)
        return [
            Document(text, (label,) if isinstance(label, str) else tuple(label or ()))
            for text, label in zip(examples.texts, labels, strict=True)
            if not needs_labels or (label is not None and text.strip())
        ]

    corpus = Corpus(Path(name_of(path)).absolute().name, documents(path, []), [])
    return corpus if test is None else Corpus(corpus.name, corpus.train, documents(test, corpus.categories()))


def load_corpus(path: StrPath, reading: Reading | None = None, test: StrPath | None = None, seed: int = 0) -> Corpus:
    """As `read_corpus`, with labelled texts only. With no test texts, a third of each category is held out."""
    corpus = read_corpus(path, reading, test, needs_labels=True)
    categories = corpus.categories()
    if len(categories) < 2:
        raise InputError(f"A study needs texts in two categories or more, and {corpus.name} has {len(categories)}.")
    if corpus.test:
        unseen = sorted({label for document in corpus.test for label in document.labels}.difference(categories))
        if unseen and test is not None:
            log.info(f"Test categories that have no training text are left out: {len(unseen)}, such as {unseen[0]!r}.")
        return corpus

    held_out = stratified_folds([document.labels for document in corpus.train], 3, seed) == 2
    if not held_out.any():
        raise InputError(f"{corpus.name} has no category with three texts, so none can be held out. Label more.")
    train, tests = ([d for row, d in enumerate(corpus.train) if held_out[row] == held] for held in (False, True))
    return Corpus(corpus.name, train, tests)
