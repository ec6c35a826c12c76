"""Which row to ask about next, and which of the labelled rows are a random sample."""

import numpy as np

from sortal.annotation.labels import Labels

_ONE_IN = 3  # of the rows asked about is drawn at random


class Queue:
    """Random rows are taken from the front of one shuffled order, so the sample is that order as far as it is done.

    A row that already has a label when its turn comes belongs to the sample too. Were it passed over, the sample
    would lack the hard rows, which are suggested first. One that was labelled in bulk is asked about, for it may
    never have been read.
    """

    def __init__(self, labels: Labels, seed: int) -> None:
        self._labels = labels
        order = labels.copies.shuffled(seed)
        self._order = order[~labels.copies.is_empty[order]]

    def next(self, suggested: np.ndarray, only_random: bool = False) -> tuple[int, bool] | None:
        """A row and whether it was drawn at random, or None if none is left."""
        suggested = suggested[self._labels.is_open[suggested]]
        drawn = self._order[self._done(self._labels.is_read) :]
        is_due = only_random or len(self._labels.journal.steps) % _ONE_IN == _ONE_IN - 1
        if len(drawn) and (is_due or not len(suggested)):
            return int(drawn[0]), True
        return (int(suggested[0]), False) if len(suggested) else None

    def sample(self) -> np.ndarray:
        """The labelled rows that are a random sample of those with a text, in the order of the draw."""
        is_read = self._labels.is_read
        done = self._order[: self._done(is_read)]
        return done[is_read[done]]

    def _done(self, is_read: np.ndarray) -> int:
        return int(np.append((is_read | self._labels.rows["skipped"])[self._order], False).argmin())
