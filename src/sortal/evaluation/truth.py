"""The texts and labels that an evaluation draws on."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from sortal.codebook import Category, Codebook, ancestors_of, leaves_of, with_ancestors
from sortal.estimator.labels import name_as_words
from sortal.evaluation.baseline import word_counts
from sortal.evaluation.splits import Strata
from sortal.inference import Answers
from sortal.matrices import one_hot
from sortal.text.copies import copy_groups
from sortal.text.strings import Strings, offsets_of
from sortal.text.tokens import tokenise

_LONGEST_TEXT = 20_000


class LabelledTexts:
    """categories : those that are named or labelled, and those above them
    members : (n_texts, n_categories): a 1 for each category that a text's label names
    is_labelled, is_usable : which texts have a label, and which of those have words too
    groups : one number for all the copies of a text
    counts : each text's words, and after them each category's name, description and examples
    """

    def __init__(self, texts: Strings, labels: list[Any], book: Codebook, multi_label: bool = False) -> None:
        self.texts, self.labels, self.book = texts, labels, book
        self.multi_label = multi_label or any(isinstance(label, list) for label in labels)
        named = [label if isinstance(label, list) else [label] * (label not in (None, "")) for label in labels]
        names = with_ancestors({*book.paths, *(name for each in named for name in each)})
        self.categories = sorted(names, key=lambda name: (isinstance(name, str), name))
        self.is_leaf = np.isin(np.arange(len(names)), self.places_of(leaves_of(names)))
        self.members = self._matrix(named)
        self.is_labelled = np.array([label not in (None, "") for label in labels], bool)

        entries = dict(zip(book.paths, book, strict=True))
        described = Strings.of(_as_example(name, entries.get(name, Category(name))) for name in self.categories)
        tokens = tokenise(Strings.concatenate([texts.take(np.arange(len(texts)), _LONGEST_TEXT), described]))
        self.groups, self.counts = copy_groups(tokens)[: len(texts)], word_counts(tokens)
        self.is_usable = self.is_labelled & (np.diff(tokens.offsets)[: len(texts)] > 0)

    def places_of(self, categories: Any) -> np.ndarray:
        places = {name: place for place, name in enumerate(self.categories)}
        return np.array([places[name] for name in categories], np.int32)

    def strata(self, rows: np.ndarray, seed: int) -> Strata:
        return Strata(rows, self.is_usable, self.members, self.groups, seed)

    def choices(self, answers: Answers, categories: list[Any]) -> sp.csr_array:
        """(n_answers, n_categories): a 1 for each category that was given, by a model that has `categories`."""
        own = one_hot(answers.category, len(categories)) if answers.chosen is None else sp.csr_array(answers.chosen)
        return own.astype(np.float32) @ one_hot(self.places_of(categories), len(self.categories))

    def cut_to_labels(self, chosen: sp.csr_array, rows: np.ndarray) -> sp.csr_array:
        """Where a label names only a parent, any answer under that parent stands for it."""
        if self.is_leaf.all():
            return chosen
        above, parents = self._matrix([ancestors_of(name) for name in self.categories]), self.members[rows]
        return (chosen - chosen * (parents @ above.T).sign() + (chosen @ above) * parents).sign()

    @property
    def depth(self) -> int:
        return 1 + max(len(ancestors_of(name)) for name in self.categories)

    def at_level(self, level: int) -> tuple[sp.csr_array, np.ndarray]:
        """A matrix that takes each category to its ancestor at `level`, and which texts' labels reach that level."""
        paths = [[*ancestors_of(name), name] for name in self.categories]
        stops_short = ~self.is_leaf & (np.array(list(map(len, paths))) < level)
        return self._matrix([path[:level][-1:] for path in paths]), self.members @ stops_short.astype(float) == 0

    def _matrix(self, named: list[list[Any]]) -> sp.csr_array:
        columns = self.places_of(name for each in named for name in each)
        parts = np.ones(len(columns), np.float32), columns, offsets_of(list(map(len, named))).astype(np.int32)
        return sp.csr_array(parts, shape=(len(named), len(self.categories)))


def _as_example(category: Any, entry: Category) -> str:
    return " ".join([name_as_words(category), entry.description, *entry.examples, *entry.always])
