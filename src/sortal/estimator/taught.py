"""What a teacher has said about a table, and how that joins a person's labels."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from sortal.codebook import Category, ancestors_of
from sortal.estimator.labels import Labels
from sortal.estimator.teacher import Choice
from sortal.inference.batch import Given
from sortal.inference.prediction import SENTIMENTS
from sortal.inference.rules import Rules
from sortal.matrices import scaled
from sortal.text.strings import Strings
from sortal.text.tokens import hash_words

_WEIGHT = 0.5  # of a teacher's label, against a person's 1


@dataclass
class TeacherAnswers:
    """Given to a classifier as its `teacher`, these are used again and nothing is asked."""

    entries: dict[Any, Category] = field(default_factory=dict, repr=False)  # by path
    choices: dict[int, Choice] = field(default_factory=dict, repr=False)  # by the text's hash
    picked: set[int] = field(default_factory=set, repr=False)  # the hashes of those that were not drawn at random

    def added_to(self, labels: Labels, texts: Strings) -> tuple[Labels, dict[int, Choice]]:
        """`labels` with the gaps filled in, and the choices that were used, by row.

        A person's label holds for the copies of its text too. An answer about a category that has gone is dropped.
        """
        hashes = hash_words(texts)
        rows = np.flatnonzero(np.isin(hashes, list(self.choices)) & ~np.isin(hashes, hashes[labels.known]))
        paths = {each for path in labels.paths for each in (*ancestors_of(path), path)}
        choices = {row: self.choices[key] for row, key in zip(rows.tolist(), hashes[rows].tolist(), strict=True)}
        choices = {row: choice for row, choice in choices.items() if choice.keys() <= paths}
        entries = [self._filled(path, entry) for path, entry in zip(labels.paths, labels.entries, strict=True)]
        if not choices:
            return replace(labels, entries=entries), choices
        cells: list[Any] = [None] * len(texts)
        for row, choice in choices.items():
            cells[row] = list(choice) if labels.multi_label else next(iter(choice))
        taught = Labels.of(cells, len(texts), labels.paths, labels.multi_label)
        return replace(
            labels,
            entries=entries,
            members=sp.csr_array(labels.members + taught.members),
            parents=sp.csr_array(labels.parents + taught.parents),
            known=labels.known | taught.known,
            weights=np.where(taught.known, np.float32(_WEIGHT), labels.weights),
            picked=taught.known & np.isin(hashes, list(self.picked)),
        ), choices

    def _filled(self, path: Any, entry: Category) -> Category:
        written = self.entries.get(path, entry)
        return replace(
            entry, description=entry.description or written.description, examples=entry.examples or written.examples
        )


def with_teacher(
    given: Given, labels: Labels, choices: dict[int, Choice], texts: Strings, rules: Rules | None
) -> Given:
    """`given`, saying which of its labels are the teacher's. A person's rule overrules them."""
    taught = np.zeros(len(texts), bool)
    taught[rows := np.array(list(choices), int)] = True
    if rules:
        kept = np.ones(len(texts), bool)
        kept[rows[rules.find(texts.take(rows)).texts]] = False
        members, parents = (sp.csr_array(scaled(each, kept), dtype=bool) for each in (labels.members, labels.parents))
        members.eliminate_zeros()
        given = given._replace(members=members, parents=parents, labelled=given.labelled & kept)
        taught &= kept
    places, sentiments = (
        {path: at for at, path in enumerate(labels.paths)},
        sp.dok_array(labels.members.shape, dtype="i1"),
    )
    for row in np.flatnonzero(taught).tolist():
        for path, sentiment in choices[row].items():
            if sentiment and path in places:
                sentiments[row, places[path]] = 1 + SENTIMENTS.index(sentiment)
    return given._replace(taught=taught, sentiments=sentiments.tocsr())
