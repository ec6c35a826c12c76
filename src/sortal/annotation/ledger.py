"""Which rows have which labels: those that came in the file, overlaid with a person's decisions."""

import hashlib
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from sortal.annotation.journal import Decision, Journal
from sortal.errors import InputError
from sortal.progress import log
from sortal.tables.examples import Examples
from sortal.tables.header import name_key

Categories = tuple[str, ...]


class Ledger:
    """A decision holds for every copy of its text. Each change costs only as much as the rows that it touches.

    labels : per row, its categories, or None
    is_open : per row, whether its text has yet to be labelled or skipped
    """

    def __init__(self, examples: Examples, named: list[str], journal: Journal, separator: str | None) -> None:
        self.journal, self.separator, self._named = journal, separator, named
        self._digests = [_digest(text) for text in examples.typed_texts]
        self._copies = defaultdict(list)
        for row, digest in enumerate(self._digests):
            self._copies[digest].append(row)
        cells = examples.labels or [None] * len(self._digests)
        self.given = [cell if cell is None else tuple(cell) if separator else (cell,) for cell in cells]
        self.labels: list[Categories | None] = [None] * len(cells)
        self.is_open = np.zeros(len(cells), bool)
        self.counts: Counter[str] = Counter()
        self.labelled = 0
        self._decided = defaultdict(list)
        for decision in journal.decisions:
            self._decided[decision.text].append(decision)
        if lost := len(self._decided.keys() - self._copies.keys()):
            log.warning(f"{lost:,} texts in {journal.path} are not in {examples.table.name}. Their labels go unused.")
        for digest in self._copies:
            self._settle(digest)

    @property
    def categories(self) -> list[str]:
        return sorted({*self._named, *+self.counts}, key=name_key)

    def cells(self) -> list[Any]:
        """The labels as a classifier takes them."""
        return [label if label is None else list(label) if self.separator else label[0] for label in self.labels]

    def label(self, row: int, names: list[str]) -> None:
        """A name that is no category yet, in any letter case, becomes one."""
        if not self.separator and len(names) != 1:
            raise InputError(f"A text takes one category, not {len(names)}. For several, start with --multi-label.")
        for name in names:
            if not name.strip() or not " ".join(name.split()).isprintable() or (self.separator or "\0") in name:
                raise InputError(f"{name!r} cannot be a category: it is blank, or has a separator or control code.")
        self._decide(Decision("label", self._digests[row], self._spelled(names)))

    def skip(self, row: int) -> None:
        self._decide(Decision("skip", self._digests[row]))

    def undo(self) -> int:
        """Take back the last decision, and return a row that it was about."""
        if not self.can_undo:
            raise InputError("There is nothing to undo.")
        digest = self.journal.decisions[-1].text
        self.journal.add(Decision("undo"))
        self._decided[digest].pop()
        self._settle(digest)
        return self._copies[digest][0]

    @property
    def can_undo(self) -> bool:
        return bool(self.journal.decisions) and self.journal.decisions[-1].text in self._copies

    def _spelled(self, names: list[str]) -> Categories:
        known = {name_key(name): name for name in self.categories}
        return tuple(dict.fromkeys(known.setdefault(name_key(name), " ".join(name.split())) for name in names))

    def _decide(self, decision: Decision) -> None:
        self.journal.add(decision)
        self._decided[decision.text].append(decision)
        self._settle(decision.text)

    def _settle(self, digest: str) -> None:
        rows, decisions = self._copies[digest], self._decided.get(digest, [])
        chosen = [self._spelled(list(each.categories)) for each in decisions if each.action == "label"]
        if chosen and not self.separator and len(chosen[-1]) != 1:
            raise InputError(f"{self.journal.path} was made with --multi-label. Give that option again.")
        for row in rows:
            old, new = self.labels[row], chosen[-1] if chosen else self.given[row]
            self.labels[row] = new
            self.counts.subtract(old or ())
            self.counts.update(new or ())
            self.labelled += (new is not None) - (old is not None)
        self.is_open[rows] = digest != _EMPTY and not decisions and all(self.given[row] is None for row in rows)


def _digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.lower().split()).encode()).hexdigest()[:24]


_EMPTY = _digest("")
