"""Which differences between groups or periods are beyond chance, allowing for how many were compared."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sortal.evaluation.intervals import critical_value, difference_score
from sortal.reports.summaries.counts import Counts
from sortal.reports.summaries.groups import Grouping

# What a share did, by the least ratio of after to before.
_CHANGES = (
    (3.3, "more than tripled"), (2.9, "tripled"), (2.2, "more than doubled"), (1.9, "doubled"), (1, "rose"),
    (0.53, "fell"), (0.45, "halved"), (0, "fell"),
)  # fmt: skip


@dataclass(frozen=True)
class Finding:
    """`sentence` says it. `score` is how many standard errors the difference is."""

    category: str
    sentence: str
    score: float


@dataclass(frozen=True)
class Comparison:
    """Each of the groups in `whole` against the rest of them or, if `is_change`, it and all after it."""

    counts: Counts
    whole: np.ndarray
    is_change: bool
    within: str  # what the groups have in common

    @property
    def grouping(self) -> Grouping:
        return self.counts.groupings[self.counts.inner]

    @property
    def size(self) -> int:
        """With two groups, either against the other is one comparison."""
        return (len(self.whole) - (self.is_change or len(self.whole) == 2)) * int(self.counts.coding.is_theme.sum())

    @cached_property
    def scores(self) -> np.ndarray:
        """(len(whole), n_categories), from the rows as they were sorted."""
        counts = self.counts
        pairs = zip(self._sides(counts.weight[self.whole]), self._sides(counts.squares[self.whole]), strict=True)
        sizes = [np.divide(weight**2, squares, np.zeros(len(weight)), where=squares > 0) for weight, squares in pairs]
        own, rest = self._shares(counts.weighted[self.whole] * counts.coding.is_theme)
        return difference_score(own, sizes[0][:, None], rest, sizes[1][:, None])

    def findings(self, threshold: float, shares: np.ndarray) -> Iterator[Finding]:
        own, rest = self._shares(np.nan_to_num(shares[self.whole]) * self.counts.weight[self.whole, None])
        # Of two groups, the one with more is the one to name.
        strengths = self.scores if len(self.whole) == 2 and not self.is_change else abs(self.scores)
        for category in np.flatnonzero(strengths.max(0) > threshold).tolist():
            at, name = int(strengths[:, category].argmax()), self.counts.coding.categories[category]
            sentence = self._predicate(at, float(own[at, category]), float(rest[at, category]))
            yield Finding(name, f"“{name}” {sentence}.", float(self.scores[at, category]))

    def _sides(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own = values[::-1].cumsum(0)[::-1] if self.is_change else values
        total = own[0] if self.is_change else values.sum(0)
        return own, (total - own).clip(0)

    def _shares(self, weighted: np.ndarray) -> list[np.ndarray]:
        pairs = zip(self._sides(weighted), self._sides(self.counts.weight[self.whole]), strict=True)
        return [(part / whole.clip(1e-100)[:, None]).clip(0, 1) for part, whole in pairs]

    def _predicate(self, at: int, own: float, rest: float) -> str:
        place = self.counts.groups[self.whole[at], self.counts.inner]
        digits = 1 if max(own, rest) < 0.1 or abs(own - rest) < 0.03 else 0
        name, now, other = self.grouping.names[place], f"{own:.{digits}%} of texts", f"against {rest:.{digits}%}"
        where, common = f" where {self.within}" * bool(self.within), f"is {'more' if own > rest else 'less'} common"
        if self.is_change:
            verb = next(verb for least, verb in _CHANGES if own >= least * rest) if rest else "appeared"
            since = f"in {name}" if at == len(self.whole) - 1 else f"from {name} on"
            return f"{verb}{where}: {now} {since}, {other} before"
        if place < len(self.grouping.starts):
            return f"{common} in {name}{where}: {now}, {other} at other times"
        if self.within:
            return f"{common}{where} and {self.grouping.clause(place)}: {now}, {other} of the others{where}"
        return f"{common} where {self.grouping.clause(place)}: {now}, {other} elsewhere"


class Differences:
    """Each group is compared with the others of its series, and each period onward with those before it."""

    def __init__(self, splits: Sequence[Counts]) -> None:
        self._comparisons = [list(_comparisons(counts)) for counts in splits]
        self.count = sum(each.size for some in self._comparisons for each in some)
        self._threshold, self._splits = critical_value(self.count), splits

    def marks(self, split: int) -> np.ndarray:
        """(n_groups, n_categories): 1 where a share is clearly above that in the other groups, and -1 below."""
        marks = np.zeros_like(self._splits[split].count)
        for comparison in self._comparisons[split]:
            if not comparison.is_change:
                marks[comparison.whole] = np.sign(comparison.scores) * (abs(comparison.scores) > self._threshold)
        return marks

    def findings(self, shares: Sequence[np.ndarray]) -> list[Finding]:
        """The clearest first, and one for a category in a series. `shares` are the figures to quote, for each split."""
        best: dict[tuple[str, str, str], Finding] = {}
        for comparisons, own in zip(self._comparisons, shares, strict=True):
            for comparison in comparisons:
                for finding in comparison.findings(self._threshold, own):
                    key = finding.category, comparison.grouping.title, comparison.within
                    best[key] = max(best.get(key, finding), finding, key=lambda each: abs(each.score))
        # What holds more clearly for all rows need not be said again for each part of them.
        kept = [
            finding
            for (category, title, _), finding in best.items()
            if best.get((category, title, ""), finding).score / finding.score <= 1
        ]
        return sorted(kept, key=lambda finding: -abs(finding.score))


def _comparisons(counts: Counts) -> Iterator[Comparison]:
    n_periods = len(counts.groupings[counts.inner].starts)
    for within, groups in counts.series.items():
        if len(dated := groups[counts.groups[groups, counts.inner] < n_periods]) > 1:
            yield Comparison(counts, dated, True, within)
        if len(groups) > 1:
            yield Comparison(counts, groups, False, within)
