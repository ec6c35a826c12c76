"""Which rows have the same text, by a digest that a journal can keep in place of the text."""

import hashlib
from collections.abc import Iterable
from itertools import chain

import numpy as np


class Copies:
    """digests : per row
    groups : per row, a number that it shares with its copies, which is the first of their rows
    rows : per digest
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self.digests = list(map(_digest, texts))
        self.rows: dict[str, list[int]] = {}
        for row, digest in enumerate(self.digests):
            self.rows.setdefault(digest, []).append(row)
        self.groups = np.array([self.rows[digest][0] for digest in self.digests], int)
        self.is_empty = np.zeros(len(self.digests), bool)
        self.is_empty[self.rows_of([_digest("")])] = True

    def rows_of(self, digests: Iterable[str]) -> np.ndarray:
        return np.fromiter(chain.from_iterable(self.rows.get(digest, ()) for digest in digests), int)

    def digests_of(self, rows: np.ndarray) -> list[str]:
        return [self.digests[row] for row in np.unique(self.groups[rows]).tolist()]

    def with_copies(self, marked: np.ndarray) -> np.ndarray:
        """Per row, whether it or a copy of it is `marked`."""
        firsts = np.zeros(len(marked), bool)
        firsts[self.groups[marked]] = True
        return firsts[self.groups]

    def shuffled(self, seed: int) -> np.ndarray:
        """The rows in a random order, which a text keeps its place in when rows are added or moved."""
        keys = np.zeros(len(self.digests), "S8")
        for digest, rows in self.rows.items():
            for copy, row in enumerate(rows):
                keys[row] = hashlib.blake2b(f"{seed} {copy} {digest}".encode(), digest_size=8).digest()
        return np.argsort(keys, kind="stable")


def _digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.lower().split()).encode()).hexdigest()[:24]
