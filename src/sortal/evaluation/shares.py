"""Each category's true share, from a classifier's guesses and a random sample of labels.

This is prediction-powered inference (Angelopoulos and others, 2023) with the tuned weight of their PPI++: the guesses'
mean over many rows, plus their mean error on the labelled ones. It is unbiased however bad the guesses are.
"""

from dataclasses import dataclass

import numpy as np

from sortal.evaluation.intervals import critical_value, difference_score, effective_size, wilson

_PRIOR_LABELS = 3  # a category's guesses are taken to be of no help until about this many of its labels show otherwise
_FALSE_ALARMS = 0.003  # of each test of whether labels are random


@dataclass(frozen=True)
class Guesses:
    """Some rows' `chances` of being in each category, (n_rows, n_categories), from fits that never saw their labels."""

    rows: np.ndarray
    chances: np.ndarray
    weights: np.ndarray

    def among(self, wanted: np.ndarray) -> "Guesses":
        return Guesses(self.rows[wanted], self.chances[wanted], self.weights[wanted])

    def moments(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weighted mean of each column of `values`, and that mean's variance."""
        shares = self.weights / self.weights.sum()
        mean = shares @ values
        return mean, shares**2 @ (values - mean) ** 2 * len(shares) / max(len(shares) - 1, 1)


def unlabelled_shares(truth: np.ndarray, labelled: Guesses, others: Guesses, n_unlabelled: float) -> np.ndarray:
    """(3, n_categories): each category's share of the unlabelled rows, and the two ends of its 95 % range.

    truth : (n_labelled, n_categories), 0 or 1
    others : a random sample of the `n_unlabelled` rows, or all of them
    """
    n_labelled = effective_size(labelled.weights)
    plain, plain_variance = labelled.moments(truth)
    guessed, guessed_variance = labelled.moments(labelled.chances)
    elsewhere, elsewhere_variance = others.moments(others.chances)
    # The unlabelled rows are a finite draw too: their truth strays from their guesses as the labelled rows' does.
    finite = 1 + n_labelled / n_unlabelled
    elsewhere_variance = elsewhere_variance * max(0, 1 - effective_size(others.weights) / n_unlabelled)
    covariance = (plain_variance + guessed_variance - labelled.moments(truth - labelled.chances)[1]).sum() / 2
    reliance = np.clip(covariance / max((guessed_variance + elsewhere_variance / finite).sum(), 1e-12), 0, 1)

    share = (plain + reliance * (elsewhere - guessed)).clip(0, 1)
    variance = labelled.moments(truth - reliance * labelled.chances)[1] * finite + reliance**2 * elsewhere_variance
    prior = _PRIOR_LABELS / n_labelled**2
    worth = n_labelled * (plain_variance + prior) / (variance + prior * finite)
    return np.stack([share, *wilson(share, worth)])


def is_too_even(truth: np.ndarray) -> bool:
    """Whether the labels look like a quota: the same number for most categories, or nearer it than chance allows."""
    from scipy.stats import chi2

    counts = truth.sum(0)[truth.any(0)]
    if len(counts) < 2 or counts.max() < 3:
        return False
    if (full := (counts == counts.max()).sum()) == len(counts) or full > max(2, len(counts) / 2):
        return True
    spread = ((counts - counts.mean()) ** 2).sum() / counts.mean()
    return bool(counts.mean() >= 5 and chi2.cdf(spread, len(counts) - 1) < _FALSE_ALARMS)


def differ(sample: np.ndarray, rest: np.ndarray) -> bool:
    """Whether some column's mean in `sample` is further from that in `rest` than a random pick would leave it.

    Both are (n_rows, n_columns), from 0 to 1. Such columns are far from normal when their mean is near an end, so
    each is scaled to the binomial count that has its mean and variance, and judged by the likelihood ratio.
    """
    both = np.vstack([sample, rest])
    mean = both.mean(0)
    scale = (both.var(0) + 1e-9) / (mean * (1 - mean) + 1e-9)
    scores = difference_score(sample.mean(0), len(sample) / scale, rest.mean(0), len(rest) / scale)
    return bool((abs(scores) > critical_value(len(mean), _FALSE_ALARMS)).any())
