"""How well a classifier does on labelled texts that its fits did not see, beside a baseline."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.stats import binomtest

from sortal.errors import InputError
from sortal.evaluation import baseline
from sortal.evaluation.scores import Estimate, Scores
from sortal.evaluation.splits import Split
from sortal.evaluation.trials import WORST, Mistake, Trial, Trials
from sortal.inference import Answers
from sortal.progress import track
from sortal.text.strings import Strings

FOLDS = 5
_FEWEST_TEXTS, _WIDEST_INTERVAL = 30, 0.25


class CurvePoint(NamedTuple):
    labels: int
    ours: Estimate
    baseline: Estimate


@dataclass(frozen=True)
class Outcome:
    """The answers for all the tested `rows`, in that order."""

    rows: np.ndarray
    truth: sp.csr_array
    chosen: sp.csr_array
    answers: Answers
    ours: Scores
    baseline: Scores
    mistakes: list[Mistake]

    @classmethod
    def of(cls, trials: Trials, splits: list[Split], results: list[Trial]) -> "Outcome":
        rows = np.concatenate([split.tested for split in splits])
        truth, groups = trials.labels.members[rows], trials.groups[rows]
        answers, ours, theirs, mistakes = zip(*results, strict=True)
        chosen = sp.vstack(ours, "csr")
        scores = Scores.of(truth, chosen, groups), Scores.of(truth, sp.vstack(theirs, "csr"), groups)
        distinct = {trials.groups[each.row]: each for some in mistakes for each in some}
        worst = sorted(distinct.values(), key=lambda each: -each.prediction.confidence)[:WORST]
        return cls(rows, truth, chosen, Answers.concatenate(answers), *scores, worst)


class Evaluation:
    """Cross-validation over the labelled texts or, from the row `first_test` on, one test on those.

    A held-out text is left out of its fit altogether, with its copies. `outcome` is None if none could be held out.
    """

    def __init__(
        self, estimator: Any, texts: Strings, labels: list[Any], first_test: int | None = None, seed: int = 0
    ) -> None:
        self.trials = trials = Trials(estimator, texts, labels, seed)
        self.categories, self.multi_label = trials.labels.categories, trials.labels.multi_label
        self.first_test = first_test
        rows = np.arange(len(texts))
        self.splits = trials.dealer(rows).splits(FOLDS) if first_test is None else self._on_test(rows, first_test)
        results = [trials.run(split) for split in track(self.splits, "Testing", len(self.splits))]
        self.outcome = Outcome.of(trials, self.splits, results) if results else None

    def _on_test(self, rows: np.ndarray, first_test: int) -> list[Split]:
        known, groups = self.trials.known, self.trials.groups
        tested = rows[known & (rows >= first_test)]
        fitted = rows[(rows < first_test) & ~np.isin(groups, groups[tested])]
        if not len(fitted):
            raise InputError("Every text to learn from is also a test text. Leave out --test to cross-validate.")
        return [Split(fitted, tested)] if len(tested) else []

    @property
    def method(self) -> str:
        return "a separate test" if self.first_test is not None else f"{len(self.splits)}-fold cross-validation"

    @property
    def too_few_labels(self) -> bool:
        if self.outcome is None:
            return True
        accuracy = self.outcome.ours.accuracy
        return len(self._distinct) < _FEWEST_TEXTS or accuracy.high - accuracy.low > _WIDEST_INTERVAL

    @cached_property
    def _distinct(self) -> np.ndarray:
        """One place among the tested rows for each distinct text."""
        return np.unique(self.trials.groups[self.outcome.rows if self.outcome else []], return_index=True)[1]

    def verdict(self) -> str:
        """Whether the figures can be trusted, and if so whether they differ from the baseline's (by a sign test)."""
        if self.outcome is None:
            return "Too few labels to tell how good this is: none can be held out. Label several texts per category."
        if self.too_few_labels:
            return (
                f"Too few labels to tell how good this is: only {len(self._distinct):,} different texts could be "
                "tested. About 100 would fix the accuracy to within ten points."
            )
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

    def notes(self) -> list[str]:
        """What was left out, and why."""
        trials, counts = self.trials, {}
        counts["Labelled rows left out for having no words"] = (trials.labels.known & ~trials.known).sum()
        if self.outcome and self.first_test is None:
            alone = trials.known.sum() - len(self.outcome.rows)
            counts["Labelled rows not tested, being their category's only example"] = alone
        elif self.outcome and self.first_test:
            copies = self.first_test - len(self.splits[0].fitted)
            counts["Rows left out of training, being copies of test texts"] = copies
        return [f"{what}: {count:,}." for what, count in counts.items() if count]

    def learning_curve(self) -> list[CurvePoint]:
        """Accuracy with ever fewer labels, the others' texts staying on as unlabelled. Largest last."""
        if self.outcome is None:
            return []
        trials, known = self.trials, self.trials.known
        if self.first_test is None:  # two folds still test every text, with fewer fits
            splits, shares = trials.dealer(np.arange(len(known))).splits(2), (0, 1 / 4, 1 / 2, 1.0)
        else:
            splits, shares = self.splits, (0, 1 / 8, 1 / 4, 1 / 2)
        outcomes = {round(np.mean([known[split.fitted].sum() for split in self.splits])): self.outcome}
        for share in track(shares, "Learning curve", len(shares)):
            taught = [trials.dealer(split.fitted).thinned(share) for split in splits]
            if (size := round(np.mean([len(rows) for rows in taught]))) not in outcomes:
                try:
                    outcomes[size] = Outcome.of(trials, splits, list(map(trials.run, splits, taught)))
                except InputError:  # names such as T2-BIL teach nothing without labels
                    continue
        return [CurvePoint(size, each.ours.accuracy, each.baseline.accuracy) for size, each in sorted(outcomes.items())]

    def as_dict(self) -> dict[str, Any]:
        """Every figure, as a share from 0 to 1, ready for JSON."""
        facts = {
            "method": "cross-validation" if self.first_test is None else "test",
            "tested": len(self.outcome.rows) if self.outcome else 0,
            "multi_label": self.multi_label,
            "too_few_labels": self.too_few_labels,
            "verdict": self.verdict(),
            "notes": self.notes(),
        }
        ours, theirs = (self.outcome.ours, self.outcome.baseline) if self.outcome else (None, None)
        return facts | self._figures(ours) | {"baseline": {"name": baseline.NAME} | self._figures(theirs)}

    def _figures(self, scores: Scores | None) -> dict[str, Any]:
        figures: dict[str, Any] = {}
        for name in ("accuracy", "macro_f1", "micro_f1"):
            figures |= _with_interval(name, getattr(scores, name, None))
        pairs = zip(self.categories, scores.categories, strict=True) if scores else ()
        each = [{"category": name, **own._asdict(), **_with_interval("f1", own.f1)} for name, own in pairs]
        return figures | {"categories": each}


def _with_interval(name: str, estimate: Estimate | None) -> dict[str, Any]:
    return {name: estimate and estimate.value, f"{name}_interval": estimate and [estimate.low, estimate.high]}
