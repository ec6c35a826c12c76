"""What the codes of labels mean under one codebook. With several categories to a text, there can be very many."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice

import numpy as np
import scipy.sparse as sp

from sortal.annotation.categories import Categories, lineage
from sortal.annotation.journal import Names
from sortal.text.strings import offsets_of


class CodeMeanings:
    """names : per code, its categories' names; None for no label, or if all of them were removed"""

    def __init__(self, categories: Categories) -> None:
        self.categories, self.names = categories, list[Names | None]()
        self._is_label, self._members = np.zeros(0, bool), members_of([], categories.paths)
        self._lineages = members_of(list(map(lineage, categories.paths)), categories.paths)

    def extend(self, codes: Collection[tuple[int, ...] | None]) -> None:
        """Take in those of `codes` that are new. Each is its categories' numbers."""
        if len(codes) > len(self.names):
            new = list(map(self._names_of, islice(codes, len(self.names), None)))
            self.names += new
            self._is_label = np.append(self._is_label, [names is not None for names in new])
            members = members_of([names or () for names in new], self.categories.paths)
            self._members = sp.vstack([self._members, members], "csr")

    def is_label(self, codes: np.ndarray) -> np.ndarray:
        """A label may be none of the categories."""
        return self._is_label[codes]

    def has_any(self, codes: np.ndarray, paths: Iterable[str] | None = None) -> np.ndarray:
        """Which of `codes` have one of `paths`, or by default any category."""
        wanted = {*(self.categories.paths if paths is None else paths)}
        return (self._members @ np.array([path in wanted for path in self.categories.paths], bool))[codes]

    def counts(self, codes: np.ndarray) -> Counter[str]:
        """How many of `codes` are in each category, or in one under it."""
        counts = np.bincount(codes, minlength=len(self.names)) @ (self._members @ self._lineages)
        return Counter(dict(zip(self.categories.paths, counts.tolist(), strict=True)))

    def _names_of(self, numbers: tuple[int, ...] | None) -> Names | None:
        return () if numbers == () else self.categories.names_of(numbers or ()) or None


def members_of(labels: Sequence[Sequence[str]], paths: list[str]) -> sp.csr_array:
    """bool (n_labels, n_paths)."""
    places = {path: place for place, path in enumerate(paths)}
    columns = np.fromiter(map(places.__getitem__, chain.from_iterable(labels)), int)
    offsets = offsets_of([len(names) for names in labels])
    return sp.csr_array((np.ones(len(columns), bool), columns, offsets), (len(labels), len(paths))).sorted_indices()
