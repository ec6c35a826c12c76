"""A summary's figures, and the long table that holds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from sortal.reports.summaries.coding import NO_CATEGORY
from sortal.reports.summaries.correction import Shares, corrected_shares
from sortal.reports.summaries.counts import Counts, Tally
from sortal.reports.summaries.differences import Differences, Finding
from sortal.reports.summaries.groups import BLANK
from sortal.reports.summaries.quotes import Quotation, typical_quotes
from sortal.reports.summaries.sample import check_labels
from sortal.reports.summaries.sheet import Question, SortedSheet
from sortal.tables.table import Table


@dataclass(frozen=True)
class Breakdown:
    """One way to split the rows. `marks` are 1 where a share is clearly higher than elsewhere, and -1 lower."""

    counts: Counts
    shares: Shares
    marks: np.ndarray

    @property
    def title(self) -> str:
        return "By " + " and ".join(grouping.title for grouping in self.counts.groupings)


@dataclass(frozen=True)
class Summary:
    """breakdowns : by each column of `by` and then, if there are several, by all together
    comparisons : how many were made to come to the `findings`
    reliability : how far the figures can be trusted, in a sentence or two
    """

    sheet: SortedSheet
    overall: Breakdown
    breakdowns: list[Breakdown]
    findings: list[Finding]
    comparisons: int
    reliability: str
    is_corrected: bool

    @property
    def notices(self) -> list[str]:
        """The cells that could not be read."""
        return self.sheet.notices

    @cached_property
    def quotes(self) -> dict[str, list[Quotation]]:
        return typical_quotes(self.sheet)

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row for each group and category that has any: the groups, `category`, `count`, `share` and the rest."""
        breakdown = (self.breakdowns or [self.overall])[-1]
        counts, (share, low, high), coding = breakdown.counts, breakdown.shares, self.sheet.coding
        cells = groups, categories = np.nonzero((counts.count > 0) | (share >= 5e-4) | (breakdown.marks != 0))
        figures: dict[str, Any] = {"count": counts.count, "share": share}
        if self.is_corrected:
            figures |= {"share_low": low, "share_high": high}
        if self.sheet.weights is not None:
            figures["weighted_count"] = counts.weighted
        figures |= {f"sum_{name}": sums.round(9) for name, sums in counts.sums.items()}
        figures |= {
            name: each.astype(int) if self.sheet.weights is None else each for name, each in counts.sentiments.items()
        }
        columns = {"category": pl.Series(coding.categories).gather(categories)}
        columns |= {name: pl.Series(values[cells], nan_to_null=True) for name, values in figures.items()}
        if max(coding.levels) > 1:
            columns["level"] = pl.Series(coding.levels).gather(categories)
        keys = {}
        for at, grouping in enumerate(counts.groupings):
            columns["differs"] = pl.Series([None, "higher", "lower"]).gather(breakdown.marks[cells] % 3)
            name = grouping.column
            while name in columns or name in keys:
                name += f":{grouping.period or 'group'}"
            keys[name] = grouping.values.gather(counts.groups[groups, at])
        return pl.DataFrame(keys | columns)

    @cached_property
    def categories(self) -> list[int]:
        """The places of those to show: largest share first, each followed by those under it."""
        coding, share, count = self.sheet.coding, np.nan_to_num(self.overall.shares.share[0]), self.overall.counts.count

        def path(at: int) -> list[tuple[float, int]]:
            return [] if at < 0 else [*path(coding.parents[at]), (-share[at] if coding.is_theme[at] else 1, at)]

        return sorted(np.flatnonzero(coding.is_theme | (count[0] > 0)).tolist(), key=path)

    @property
    def without_category(self) -> int:
        """How many rows say something, but have no category."""
        return int(self.overall.counts.count[0, np.array(self.sheet.coding.categories) == NO_CATEGORY].sum())

    def remark(self, row: int, sentiment: str = "") -> str:
        """A quoted row's groups."""
        names = [grouping.names[grouping.rows[row]] for grouping in self.sheet.groupings]
        return " · ".join(name for name in (*names, sentiment) if name and name != BLANK)


def summarise(
    table: Table | pl.DataFrame,
    question: Question | None = None,
    *,
    categories: Sequence[Any] = (),
    estimator: Any = None,
    is_random: bool = True,
) -> Summary:
    """Count a table that has the column `predicted`, and perhaps labels. `categories` are shown even if empty.

    Labels that look like a random sample correct the shares, which takes a few fits of `estimator`: by default a
    `ConceptClassifier` that knows the categories' names. Give `is_random=False` for labels picked for being hard.
    """
    sheet = SortedSheet(
        table if isinstance(table, Table) else Table.of("The table", table), question or Question(), categories
    )
    tally, places = Tally(sheet), range(len(sheet.groupings))
    whole, splits = tally.counts(), [tally.counts([place]) for place in places]
    if len(places) > 1:
        splits.append(tally.counts(places))
    sample, reliability = check_labels(sheet, estimator, is_random)
    totals = corrected_shares(sheet, sample, whole) if sample else Shares.as_sorted(whole)
    shares = [
        corrected_shares(sheet, sample, each, totals.share[0]) if sample else Shares.as_sorted(each) for each in splits
    ]
    differences = Differences(splits)
    return Summary(
        sheet,
        Breakdown(whole, totals, np.zeros_like(whole.count)),
        [Breakdown(counts, shares[at], differences.marks(at)) for at, counts in enumerate(splits)],
        differences.findings([each.share for each in shares]),
        differences.count,
        reliability,
        sample is not None,
    )
