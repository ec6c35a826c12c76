"""Cutting a numeric column where that tells the classes apart best: the step that C4.5 and MDL discretisation share.

Entropies here are *spreads*: a set's entropy in bits, times its size.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from sortal.kernels import kernel

ENTRY = np.dtype([("value", np.float64), ("feature", np.int32), ("row", np.int32)])
# `above` rows lie above the cut, and the last of them is the entry before `end`. `choices` cuts were open.
CUT = np.dtype(
    [
        ("feature", np.int64),
        ("point", np.float64),
        ("spread", np.float64),
        ("above", np.int64),
        ("end", np.int64),
        ("choices", np.int64),
    ]
)


def n_log_n(counts: np.ndarray | int) -> np.ndarray:
    return xlogy(counts, counts) / np.log(2)


def spread(counts: np.ndarray) -> np.ndarray:
    """The spread of the counts along the last axis."""
    return n_log_n(counts.sum(axis=-1)) - n_log_n(counts).sum(axis=-1)


class SortedColumns(NamedTuple):
    """A table sorted once, without the cells at their column's floor: zero, or its lowest value if that is less."""

    entries: np.ndarray  # ENTRY, by feature and then by falling value
    floors: np.ndarray
    labels: np.ndarray
    n_log_n: np.ndarray  # for each count up to the number of rows

    @classmethod
    def of(cls, table: csr_array, labels: np.ndarray) -> "SortedColumns":
        floors, cells = np.minimum(table.min(axis=0).toarray().ravel(), 0), table.tocoo()
        # In a column with negative values, the zeros lie above the floor too.
        signed, plain = np.flatnonzero(floors), floors[cells.col] == 0
        dense = table[:, signed].toarray()
        rows, places = np.nonzero(dense > floors[signed])
        values = np.append(cells.data[plain], dense[rows, places])
        rows, features = np.append(cells.row[plain], rows), np.append(cells.col[plain], signed[places])
        entries = np.empty(len(values), ENTRY)
        entries["value"], entries["feature"], entries["row"] = values, features, rows
        order = np.lexsort((-values, features))
        return cls(entries.take(order), floors, labels.astype(np.int64), n_log_n(np.arange(len(labels) + 1)))

    def best_cuts(self, entries: np.ndarray, totals: np.ndarray, smallest: float = 1, gap: float = 0) -> np.ndarray:
        """CUT: for each feature that has one, the cut that leaves the least spread; of equals, the lowest.

        `entries` are those of some rows, and `totals` their counts by class. A cut leaves `smallest` rows or more on
        each side, and lies between values that differ by more than `gap`.
        """
        cuts = np.empty(min(len(entries), len(self.floors)), CUT)
        return cuts[: _best_cuts(entries, *self[1:], totals, float(smallest), float(gap), np.empty_like(totals), cuts)]


@kernel(_nrt=False)
def _best_cuts(
    entries: np.ndarray,
    floors: np.ndarray,
    labels: np.ndarray,
    n_log_n: np.ndarray,
    totals: np.ndarray,
    smallest: float,
    gap: float,
    moved: np.ndarray,
    cuts: np.ndarray,
) -> int:
    size, at_start = 0, 0.0
    for total in totals:
        size += total
        at_start += n_log_n[total]
    count, at = 0, 0
    while at < len(entries):
        feature, start, cut = entries[at].feature, at, cuts[count]
        cut.feature, cut.spread, cut.choices = feature, np.inf, 0
        for label in range(len(totals)):
            moved[label] = 0
        within = at_start  # the sum of n log n over the classes on both sides, kept up as rows move across
        while at < len(entries) and entries[at].feature == feature:
            value, label = entries[at].value, labels[entries[at].row]
            over, under = moved[label], totals[label] - moved[label]
            within += n_log_n[over + 1] - n_log_n[over] + n_log_n[under - 1] - n_log_n[under]
            moved[label] += 1
            at += 1
            above = at - start
            lower = entries[at].value if at < len(entries) and entries[at].feature == feature else floors[feature]
            if lower + gap < value and smallest <= above <= size - smallest:
                cut.choices += 1
                left = n_log_n[above] + n_log_n[size - above] - within
                if left <= cut.spread + 1e-8:
                    middle = lower / 2 + value / 2
                    cut.point = middle if middle < value else lower  # neighbouring floats have nothing between them
                    cut.spread, cut.above, cut.end = left, above, at
        count += cut.choices > 0
    return count
