"""Rows per category in each group."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from sortal import limits
from sortal.errors import LimitError
from sortal.reports.summaries.coding import NO_ANSWER, SENTIMENTS, Coding
from sortal.reports.summaries.groups import Grouping
from sortal.reports.summaries.sheet import SortedSheet


@dataclass(frozen=True)
class Counts:
    """The rows as they were sorted, split by some groupings or by none.

    groups : int (n_groups, n_groupings): each combination that occurs, as places in the groupings
    base, weight, squares : (n_groups,): the rows that shares are of, and the sums of their weights and of its squares
    count, weighted, and each of `sums` and `sentiments` : (n_groups, n_categories)
    """

    groupings: Sequence[Grouping]
    coding: Coding
    groups: np.ndarray
    base: np.ndarray
    weight: np.ndarray
    squares: np.ndarray
    count: np.ndarray
    weighted: np.ndarray
    sums: dict[str, np.ndarray]
    sentiments: dict[str, np.ndarray]

    @cached_property
    def share(self) -> np.ndarray:
        """NaN for rows that are no answer, and in a group that has no others."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(np.array(self.coding.categories) == NO_ANSWER, np.nan, self.weighted / self.weight[:, None])

    @cached_property
    def names(self) -> list[str]:
        return [
            ", ".join(grouping.names[place] for grouping, place in zip(self.groupings, places, strict=True))
            for places in self.groups.tolist()
        ]

    @cached_property
    def inner(self) -> int:
        """The grouping whose groups are compared: a period if there is one, or else the last."""
        return max(range(len(self.groupings)), key=lambda at: (bool(self.groupings[at].period), at))

    @cached_property
    def series(self) -> dict[str, np.ndarray]:
        """The groups that differ only in the `inner` grouping, by what they share, such as "Region is North"."""
        series: dict[str, list[int]] = {}
        for group, places in enumerate(self.groups.tolist()):
            pairs = zip(self.groupings, places, strict=True)
            shared = [each.clause(place) for at, (each, place) in enumerate(pairs) if at != self.inner]
            series.setdefault(" and ".join(shared), []).append(group)
        return {shared: np.array(groups) for shared, groups in series.items()}

    def groups_of(self, rows: np.ndarray) -> np.ndarray:
        """The place in `groups` of each of the sheet's `rows`."""
        places = np.array([grouping.rows[rows] for grouping in self.groupings], int).reshape(-1, len(rows)).T
        return _ranks(np.vstack([self.groups, places]))[len(self.groups) :]


class Tally:
    """The one pass over a sheet's rows: a total for each combination of groups and answer."""

    def __init__(self, sheet: SortedSheet) -> None:
        self._sheet, weights = sheet, 1 if sheet.weights is None else sheet.weights
        keys = {f"group {at}": grouping.rows for at, grouping in enumerate(sheet.groupings)}
        values = {f"sum {name}": amounts * weights for name, amounts in sheet.amounts.items()}
        if sheet.weights is not None:
            values |= {"weight": weights, "square": weights**2}
        rows = pl.DataFrame({"answer": sheet.coding.answers, **keys, **values}).lazy().filter(pl.Series(sheet.is_row))
        totals = rows.group_by("answer", *keys).agg(pl.len(), *(pl.sum(name) for name in values)).sort("answer", *keys)
        if sheet.weights is None:
            totals = totals.with_columns(weight="len", square="len")
        self._totals = totals.with_columns(pl.col("answer").cast(pl.Int64)).collect()

    def counts(self, places: Sequence[int] = ()) -> Counts:
        """Split by the sheet's groupings at `places`."""
        coding, totals, width = self._sheet.coding, self._totals, len(self._sheet.coding.categories)
        groupings = [self._sheet.groupings[place] for place in places]
        keys = np.array([totals[f"group {at}"].to_numpy() for at in places], int).reshape(-1, len(totals)).T
        group = _ranks(keys)
        groups = keys[np.unique(group, return_index=True)[1]]
        if len(groups) * width > limits.SUMMARY_CELLS:
            raise LimitError(
                f"{' and '.join(each.column for each in groupings)} give {len(groups):,} groups for each of {width:,} "
                f"categories, and the limit is {limits.SUMMARY_CELLS:,} figures. Split by a column with fewer values."
            )
        counted = coding.is_answer[totals["answer"].to_numpy()]
        base, weight, squares = (np.bincount(group, totals[name] * counted) for name in ("len", "weight", "square"))
        pairs = totals.with_columns(group=group).join(coding.holds, "answer", maintain_order="left")
        cells = (pairs["group"] * width + pairs["category"]).to_numpy()

        def added(values: pl.Series) -> np.ndarray:
            return np.bincount(cells, values.to_numpy(), len(groups) * width).reshape(-1, width)

        sums = {name: added(pairs[f"sum {name}"]) for name in self._sheet.amounts}
        felt = enumerate(SENTIMENTS if (coding.holds["sentiment"] >= 0).any() else ())
        sentiments = {name: added(pairs["weight"] * (pairs["sentiment"] == place)) for place, name in felt}
        count, weighted = added(pairs["len"]).astype(int), added(pairs["weight"])
        return Counts(groupings, coding, groups, base.astype(int), weight, squares, count, weighted, sums, sentiments)


def _ranks(keys: np.ndarray) -> np.ndarray:
    """Each row's place among the distinct rows, in order."""
    ranks = np.zeros(len(keys), np.int64)
    for column in keys.T:
        ranks = np.unique(ranks * (column.max() + 1) + column, return_inverse=True)[1]
    return ranks
