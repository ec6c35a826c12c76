"""What can be said of a test's outcome, in sentences and as JSON."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binomtest

from sortal.evaluation import baseline
from sortal.evaluation.outcome import Outcome
from sortal.evaluation.scores import Estimate, Scores
from sortal.evaluation.truth import LabelledTexts

_FEWEST_TEXTS, _WIDEST_INTERVAL = 30, 0.25


class CurvePoint(NamedTuple):
    labels: int
    ours: Estimate
    baseline: Estimate


class Assessment:
    """What can be said of an `outcome`, which is None if no text could be tested."""

    data: LabelledTexts
    outcome: Outcome | None
    kind: str  # for programs
    method: str  # for people

    @property
    def too_few_labels(self) -> bool:
        if self.outcome is None:
            return True
        accuracy = self.outcome.ours.accuracy
        return len(self._distinct) < _FEWEST_TEXTS or accuracy.high - accuracy.low > _WIDEST_INTERVAL

    @cached_property
    def _distinct(self) -> np.ndarray:
        """One place among the tested rows for each distinct text."""
        return np.unique(self.data.groups[self.outcome.rows if self.outcome else []], return_index=True)[1]

    def headline(self) -> str:
        """The accuracy with its range, in a sentence."""
        if self.outcome is None:
            return ""
        value, low, high = self.outcome.ours.accuracy
        return (
            f"{value:.0%} of {len(self.outcome.rows):,} labelled texts were sorted "
            f"{'exactly ' * self.data.multi_label}right (likely {low:.0%} to {high:.0%}), by {self.method}."
        )

    def verdict(self) -> str:
        """Whether the figures can be trusted, and if so whether they differ from the baseline's (by a sign test)."""
        if self.outcome is None:
            return "Too few labels to tell how good this is: none can be held out. Label several texts per category."
        if self.too_few_labels:
            return (
                f"Too few labels to tell how good this is: only {len(self._distinct):,} different texts could be "
                "tested. About 100 would fix the accuracy to within ten points."
            )
        if self.outcome.baseline is None:
            return "This holds only if the model did not learn from these rows."
        ours, theirs = self.outcome.ours.right, self.outcome.baseline.right
        wins, losses = (int(each[self._distinct].sum()) for each in (ours & ~theirs, theirs & ~ours))
        lead = 100 * (ours.mean() - theirs.mean())
        if not lead:
            return f"sortal and the {baseline.NAME} baseline are level."
        is_clear = (wins - losses) * lead > 0 and binomtest(wins, wins + losses).pvalue < 0.05
        return (
            f"sortal is {abs(lead):.1f} points {'ahead of' if lead > 0 else 'behind'} the {baseline.NAME} baseline, "
            f"which {'is more than' if is_clear else 'could be'} chance."
        )

    def untested(self) -> list[Any]:
        """The categories that no tested text has."""
        counts = self.outcome.truth.sum(0) if self.outcome else 0
        return [self.data.categories[at] for at in np.flatnonzero(self.data.is_leaf & (counts == 0))]

    def notes(self) -> list[str]:
        """What was left out or counted in a special way, and why."""
        return [f"{what}: {count:,}." for what, count in self._exceptions().items() if count]

    def _exceptions(self) -> dict[str, Any]:
        counts = {"Labelled rows left out for having no words": (self.data.is_labelled & ~self.data.is_usable).sum()}
        if outcome := self.outcome:
            partial = outcome.truth @ (~self.data.is_leaf).astype(float) > 0
            counts["Labels that name only a parent, so that any answer under it is right"] = partial.sum()
            counts["Tested texts that were given no category"] = (outcome.chosen.sum(1) == 0).sum()
        return counts

    def learning_curve(self) -> list[CurvePoint]:
        return []

    def as_dict(self) -> dict[str, Any]:
        """Every figure, as a share from 0 to 1, ready for JSON."""
        outcome = self.outcome
        facts = {
            "method": self.kind,
            "tested": len(outcome.rows) if outcome else 0,
            "multi_label": self.data.multi_label,
            "too_few_labels": self.too_few_labels,
            "verdict": self.verdict(),
            "notes": self.notes(),
            "untested": self.untested(),
        }
        return facts | self._figures("ours") | {"baseline": {"name": baseline.NAME} | self._figures("baseline")}

    def _figures(self, whose: str) -> dict[str, Any]:
        scores: Scores | None = getattr(self.outcome, whose, None)
        if self.outcome is None or scores is None:
            return _averages(None) | {"categories": [], "levels": []}
        categories = [
            {"category": name, **own._asdict(), **_with_interval("f1", own.f1)}
            for name, own, is_leaf in zip(self.data.categories, scores.categories, self.data.is_leaf, strict=True)
            if is_leaf or own.texts
        ]
        levels = [
            {"level": each.level, "tested": len(each.ours.right), **_averages(getattr(each, whose))}
            for each in self.outcome.levels
        ]
        return _averages(scores) | {"categories": categories, "levels": levels}


def _averages(scores: Scores | None) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for name in ("accuracy", "macro_f1", "micro_f1"):
        figures |= _with_interval(name, getattr(scores, name, None))
    return figures


def _with_interval(name: str, estimate: Estimate | None) -> dict[str, Any]:
    return {name: estimate and estimate.value, f"{name}_interval": estimate and [estimate.low, estimate.high]}
