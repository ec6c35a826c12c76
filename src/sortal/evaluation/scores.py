"""Accuracy and F1, each with a 95 % interval. Copies of a text count in a figure, but add nothing to its certainty."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

_Z = 1.96
_RESAMPLES = 400


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.value:.1f}% ({100 * self.low:.0f}–{100 * self.high:.0f})"


def proportion(share: float, count: float) -> Estimate:
    """A `share` of `count` independent cases, with Wilson's interval, which holds up for few cases and at the ends."""
    spread = _Z * np.sqrt(count * share * (1 - share) + _Z**2 / 4)
    low, high = (count * share + _Z**2 / 2 + np.array([-spread, spread])) / (count + _Z**2)
    return Estimate(float(share), float(np.clip(low, 0, share)), float(np.clip(high, share, 1)))


def independent_rows(groups: np.ndarray) -> float:
    """How many distinct texts would tell as much as these rows, given their groups of copies (Kish)."""
    return len(groups) ** 2 / float((np.bincount(groups) ** 2).sum())


def _f1(hits: float, errors: float, worth: float) -> Estimate:
    """F1 is 2J / (1 + J), where J, the hits among hits and errors, is a plain proportion."""
    overlap = proportion(hits / max(hits + errors, 1), (hits + errors) * worth)
    return Estimate(*(2 * each / (1 + each) for each in overlap))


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
        hits, errors = truth * chosen, abs(truth - chosen)
        distinct, groups = np.unique(groups, return_inverse=True)
        worth = independent_rows(groups) / len(groups)
        right, n_hits, n_errors = errors.sum(1) == 0, hits.sum(0), errors.sum(0)
        categories = [
            CategoryScores(int(has), hit / got if got else None, hit / has if has else None, _f1(hit, error, worth))
            for has, got, hit, error in np.stack([truth.sum(0), chosen.sum(0), n_hits, n_errors], 1).tolist()
        ]

        by_category = sp.hstack([2 * hits, errors]).T.tocsr()

        def averages(weights: np.ndarray) -> tuple[Any, Any]:
            twice, wrong = (by_category @ weights).reshape(2, -1)
            used = twice + wrong > 0
            return (twice[used] / (twice + wrong)[used]).mean(), twice.sum() / (twice + wrong).sum()

        # Rubin's bootstrap weights texts instead of drawing them, so a rare category is in every resample.
        random, figures = np.random.default_rng(0), [proportion(0, 0)] * 2
        if (n_hits + n_errors).any():
            draws = np.array([averages(random.exponential(size=len(distinct))[groups]) for _ in range(_RESAMPLES)])
            figures = list(map(_widened, averages(np.ones(len(groups))), draws.T, [worth * len(groups)] * 2))
        return cls(right, proportion(right.mean(), worth * len(groups)), figures[0], figures[1], categories)


def _widened(value: float, draws: np.ndarray, count: float) -> Estimate:
    """A bootstrap that has seen no mistake cannot imagine one, so its interval is at least a proportion's."""
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    plain = proportion(value, count)
    return Estimate(plain.value, min(low, plain.low), max(high, plain.high))
