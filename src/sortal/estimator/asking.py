"""Spending a budget of questions on a teacher: descriptions first, and then labels in rounds."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from sortal.codebook import Codebook, as_codebook
from sortal.errors import InputError
from sortal.estimator.labels import Labels
from sortal.estimator.suggesting import doubtful, suggest
from sortal.estimator.taught import TeacherAnswers
from sortal.estimator.teacher import AnswerReader, Task, check_budget, session_with
from sortal.inference import Model
from sortal.inference.review import NON_ANSWERS
from sortal.progress import log, track
from sortal.text.strings import Strings
from sortal.text.tokens import hash_words, split_words

_POOL, _POOL_PER_QUESTION = 3_000, 5  # texts to choose among, so that a round costs the same in a table of any size
_DRAWN = 20  # random texts, which calibrate the confidence
_ROUNDS, _FEWEST_PER_ROUND = 4, 20
_SUGGESTED = 50  # until there are so many labels, typical texts help more than the most doubtful
_ENOUGH_LABELS = 20
_LONGEST_NON_ANSWER = 24  # bytes


def ask(
    teacher: Any,
    budget: Any,
    texts: Strings,
    labels: Labels,
    sentiment: bool,
    fit: Callable[[Strings, Labels], Model],
    random: np.random.Generator,
    n_jobs: int | None = None,
) -> TeacherAnswers:
    """Show the teacher at most `budget` distinct texts, none of them labelled. The same input asks the same again."""
    check_budget(budget)
    hashes = hash_words(texts)
    rows = np.unique(hashes * (2 * random.integers(2**61) + 1), return_index=True)[1]
    rows = rows[~np.isin(hashes[rows], hashes[labels.known])]
    rows = rows[_say_something(texts.take(rows), labels)][: max(_POOL, _POOL_PER_QUESTION * budget)]
    budget, kept = min(budget, len(rows)), np.append(rows, np.flatnonzero(labels.known))
    texts, labels, hashes = texts.take(kept), labels.take(kept), hashes[kept]
    listed = {*labels.codebook.paths}
    book = Codebook([*labels.codebook, *(path for path in labels.paths if path not in listed)])
    said, reader, is_open = TeacherAnswers(), AnswerReader(book, labels.multi_label), ~labels.known

    def ask_about(places: np.ndarray) -> None:
        # It gets the person's codebook, as its own descriptions would tell it nothing, and would vary with the table.
        answers = list(session.label(texts.take(places).tolist(), book)) if len(places) else []
        if len(answers) != len(places):  # there is no telling which is missing
            answers = [None] * len(places)
        choices = zip(hashes[places].tolist(), map(reader.read, answers), strict=True)
        said.choices |= {key: choice for key, choice in choices if choice is not None}
        is_open[places] = False

    with session_with(teacher, Task(budget, labels.multi_label, sentiment)) as session:
        drawn = np.arange(budget if budget == len(rows) else min(_DRAWN, budget // 5))
        if not all(entry.description and entry.examples for entry in labels.entries):
            described = as_codebook(session.describe(book, texts.take(drawn[:_DRAWN]).tolist()))
            said.entries = dict(zip(described.paths, described, strict=True))
        ask_about(drawn)
        for size in track(sizes := _rounds(budget - len(drawn)), "Learning from the teacher", len(sizes)):
            model, candidates = fit(texts, said.added_to(labels, texts)[0]), np.flatnonzero(is_open)
            if model.rules:
                candidates = np.delete(candidates, model.rules.find(texts.take(candidates)).texts)
            if not len(candidates):
                break
            choose = suggest if len(said.choices) + labels.known.sum() < _SUGGESTED else doubtful
            ask_about(picked := candidates[choose(model, texts.take(candidates), size, n_jobs=n_jobs)])
            said.picked.update(hashes[picked].tolist())

    if unanswered := (asked := len(rows) - is_open.sum()) - len(said.choices):
        log.warning(
            f"The teacher gave no usable answer for {unanswered:,} of {asked:,} texts, which sortal sorts itself."
        )
    if labels.known.sum() >= _ENOUGH_LABELS and len(drawn) >= _DRAWN and not labels.multi_label:
        with suppress(InputError):  # the labels alone may not make a model
            _compare_with_labels(said, texts, labels, drawn, fit)
    return said


def _say_something(texts: Strings, labels: Labels) -> np.ndarray:
    """A teacher would have to put "n/a" into some category."""
    silent = {"", *NON_ANSWERS} - {" ".join(words) for words in split_words(list(map(str, labels.paths)))}
    short, says = np.flatnonzero(np.diff(texts.offsets) < _LONGEST_NON_ANSWER), np.ones(len(texts), bool)
    says[short] = [" ".join(words) not in silent for words in split_words(texts.take(short))]
    return says


def _rounds(total: int) -> list[int]:
    count = min(_ROUNDS, -(-total // _FEWEST_PER_ROUND))
    return [(total + turn) // count for turn in range(count)]


def _compare_with_labels(
    said: TeacherAnswers, texts: Strings, labels: Labels, drawn: np.ndarray, fit: Callable[[Strings, Labels], Model]
) -> None:
    """The teacher sees no labels, so it may take the names to mean something else than the person does."""
    taught, model = said.added_to(labels, texts)[0].indices()[drawn], fit(texts, labels)
    probabilities = model.probabilities(texts.take(drawn))[taught >= 0]
    agreed, expected = (probabilities.argmax(1) == taught[taught >= 0]).sum(), probabilities.max(1).sum()
    if agreed < expected / 2:
        log.warning(
            f"The teacher agrees with what your labels suggest on only {agreed:,} of {len(probabilities):,} random "
            "texts. Describe what each category means to you, or do without the teacher."
        )
