"""Accuracy and F1, each with a 95 % interval. Copies of a text count in a figure, but add nothing to its certainty."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from sortal.evaluation.intervals import effective_size, wilson

_RESAMPLES = 400


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.value:.1f}% ({100 * self.low:.0f}–{100 * self.high:.0f})"


def proportion(share: float, count: float) -> Estimate:
    """A `share` of `count` independent cases."""
    return Estimate(float(share), *map(float, wilson(share, count)))


def independent_rows(groups: np.ndarray) -> float:
    """How many distinct texts would tell as much as these rows, given their groups of copies."""
    return effective_size(np.bincount(groups))


class Matches(NamedTuple):
    """Per category: how many texts have it, how many were given it, and how many both. A figure of no texts is 0."""

    actual: np.ndarray
    claimed: np.ndarray
    hits: np.ndarray

    @classmethod
    def of(cls, truth: Any, chosen: Any) -> "Matches":
        """Both are (n_texts, n_categories), dense or sparse, of 0 and 1."""
        return cls(truth.sum(0), chosen.sum(0), (truth * chosen).sum(0))

    @property
    def precision(self) -> np.ndarray:
        return self.hits / np.maximum(self.claimed, 1e-9)

    @property
    def recall(self) -> np.ndarray:
        return self.hits / np.maximum(self.actual, 1e-9)

    @property
    def f1(self) -> np.ndarray:
        return 2 * self.hits / np.maximum(self.actual + self.claimed, 1e-9)

    @property
    def macro_f1(self) -> float:
        """Over the categories that some text has or was given."""
        return float(self.f1.sum() / max(np.count_nonzero(self.actual + self.claimed), 1))

    @property
    def micro_f1(self) -> float:
        return float(Matches(*(each.sum() for each in self)).f1)


def _with_interval(f1: float, cases: float) -> Estimate:
    """F1 is 2J / (1 + J), where J, the hits among the `cases` that are hits or errors, is a plain proportion."""
    return Estimate(f1, *(float(np.clip(2 * end / (1 + end), 0, 1)) for end in wilson(f1 / (2 - f1), cases)))


class CategoryScores(NamedTuple):
    texts: int
    precision: float | None  # None if the category was never chosen
    recall: float | None  # None if no tested text has it
    f1: Estimate


@dataclass(frozen=True)
class Scores:
    """For multi-label texts, `accuracy` is the share whose categories are all exactly right."""

    right: np.ndarray  # bool (n_texts,)
    accuracy: Estimate
    macro_f1: Estimate  # over the categories that some text has or was given
    micro_f1: Estimate
    categories: list[CategoryScores]

    @classmethod
    def of(cls, truth: sp.csr_array, chosen: sp.csr_array, groups: np.ndarray) -> "Scores":
        """`truth` and `chosen` are (n_texts, n_categories), and `groups` has one number for all copies of a text."""
        truth, chosen = truth.astype(float), chosen.astype(float)
        distinct, groups = np.unique(groups, return_inverse=True)
        count, matches, right = independent_rows(groups), Matches.of(truth, chosen), abs(truth - chosen).sum(1) == 0
        cases = (matches.actual + matches.claimed - matches.hits) * count / len(groups)
        columns = matches.actual, matches.claimed, matches.precision, matches.recall, matches.f1, cases
        categories = [
            CategoryScores(int(has), precision if got else None, recall if has else None, _with_interval(f1, n))
            for has, got, precision, recall, f1, n in np.column_stack(columns).tolist()
        ]

        # Rubin's bootstrap weights texts instead of drawing them, so a rare category is in every resample.
        random, by_category = np.random.default_rng(0), sp.hstack([truth, chosen, truth * chosen]).T.tocsr()
        weights = (random.exponential(size=len(distinct))[groups] for _ in range(_RESAMPLES))
        draws = [Matches(*(by_category @ each).reshape(3, -1)) for each in weights]
        macro, micro = (
            _widened(getattr(matches, name), [getattr(draw, name) for draw in draws], count)
            for name in ("macro_f1", "micro_f1")
        )
        return cls(right, proportion(right.mean(), count), macro, micro, categories)


def _widened(value: float, draws: list[float], count: float) -> Estimate:
    """A bootstrap that has seen no mistake cannot imagine one, so its interval is at least a proportion's."""
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    plain = proportion(value, count)
    return Estimate(plain.value, min(low, plain.low), max(high, plain.high))
