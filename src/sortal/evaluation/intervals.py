"""How far chance can move a share. Everything here takes numbers or arrays of them."""

from statistics import NormalDist
from typing import Any

import numpy as np

_Z = 1.96


def wilson(share: Any, count: Any) -> tuple[Any, Any]:
    """The 95 % interval of a `share` of `count` independent cases. It holds up for few cases and at the ends."""
    middle, spread = count * share + _Z**2 / 2, _Z * np.sqrt(count * share * (1 - share) + _Z**2 / 4)
    return np.clip((middle - spread) / (count + _Z**2), 0, share), np.clip(
        (middle + spread) / (count + _Z**2), share, 1
    )


def effective_size(weights: np.ndarray) -> float:
    """How many cases of equal weight would tell as much as these (Kish)."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def critical_value(comparisons: int, false_alarms: float = 0.05) -> float:
    """The standard score that chance alone passes, in any of so many comparisons, no more often than `false_alarms`."""
    return -NormalDist().inv_cdf(false_alarms / 2 / max(comparisons, 1))


def difference_score(share: Any, count: Any, other_share: Any, other_count: Any) -> np.ndarray:
    """How far a `share` of `count` cases is above another, as a standard score; 0 if either has no cases.

    It is the signed root of the likelihood ratio with Yates's correction, which stays near Fisher's exact test.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        pooled = (share * count + other_share * other_count) / (count + other_count)
        excess = (share - pooled) * count
        excess = np.sign(excess) * np.clip(abs(excess) - 0.5, 0, None)
        ratio = 0.0
        for size, sign in ((count, 1), (other_count, -1)):
            for expected, change in ((size * pooled, sign * excess), (size * (1 - pooled), -sign * excess)):
                ratio = ratio + (expected + change) * np.log1p(change / expected)
        return np.nan_to_num(np.sign(excess) * np.sqrt(2 * np.clip(ratio, 0, None)))
