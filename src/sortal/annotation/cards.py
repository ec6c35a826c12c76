"""One row, as it is put to a person."""

from collections import Counter
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from sortal.annotation.advising import Advice
from sortal.annotation.categories import lineage
from sortal.annotation.journal import Names
from sortal.annotation.project import Project
from sortal.annotation.rows import Row, describe_rows
from sortal.inference import Evidence
from sortal.reports.highlights import Piece, highlighted
from sortal.tables.table import as_strings
from sortal.text.languages import function_words

_LONGEST_EXPLAINED, _LONGEST_CELL, _MOST_CELLS = 20_000, 300, 40


class Card(NamedTuple):
    """odds : the probability of each category, parents included; empty before the first fit
    suggested : the categories that the classifier would choose
    cells : the row's other columns
    is_drawn : whether the row was drawn at random, to measure accuracy
    """

    row: Row
    pieces: list[Piece]
    odds: dict[str, float]
    suggested: Names
    cells: list[tuple[str, str]]
    copies: int
    is_drawn: bool


def next_card(project: Project, only_random: bool = False) -> Card | None:
    """The most helpful open text or, every so often and if a person outruns the suggestions, a random one."""
    with project.turn:
        advice = project.adviser.latest
        found = project.queue.next(advice.suggested if advice else np.zeros(0, int), only_random)
    return found and card_of(project, *found)


def card_of(project: Project, row: int, is_drawn: bool = False) -> Card:
    examples, copies, rows = project.examples, project.labels.copies, project.checked([row])
    with project.turn:
        advice = project.adviser.latest
        (described,) = describe_rows(project, project.refitter.fit, rows)
    text = examples.texts[row]
    evidence = _telling_words(advice, text[:_LONGEST_EXPLAINED]) if advice else []
    odds, suggested = _guess(project, advice, text[:_LONGEST_EXPLAINED]) if advice else ({}, ())

    def cell_in(column: str) -> str:
        return (as_strings(examples.table.cells(column)[row : row + 1]).item() or "").strip()

    cells = ((name, cell_in(name)) for name in project.other_columns)
    shown = [(name, cell[:_LONGEST_CELL]) for name, cell in islice(filter(itemgetter(1), cells), _MOST_CELLS)]
    if (typed := "\n".join(map(cell_in, examples.text_columns))).split() != text.split():
        shown.append(("As typed", typed))  # with the markup and quoted mail that the classifier does not read
    pieces = highlighted(text, evidence, len(text))
    return Card(described, pieces, odds, suggested, shown, len(copies.rows[copies.digests[row]]), is_drawn)


def _telling_words(advice: Advice, text: str) -> list[Evidence]:
    """The encoder gives every word a share, but marking "the" and "and" would tell a reader nothing."""
    common = function_words(advice.model.language)
    return [term for term in advice.model.explain([text])[0].evidence if term.word.lower() not in common]


def _guess(project: Project, advice: Advice, text: str) -> tuple[dict[str, float], Names]:
    """The probabilities and the choice, under the names that the categories have now."""
    model, then, now = advice.model, advice.categories, project.labels.categories
    own: Counter[str] = Counter()
    odds: Counter[str] = Counter()
    for path, share in zip(model.categories, model.probabilities([text])[0].tolist(), strict=True):
        for name in now.names_of([then.number_of(path)] if path in then else []):
            own[name] += share
            odds.update(dict.fromkeys(lineage(name), share))
    chosen = [
        name for name, share in own.most_common(None if model.multi_label else 1) if share > model.multi_label / 2
    ]
    return {name: min(share, 1.0) for name, share in odds.items()}, tuple(chosen)
