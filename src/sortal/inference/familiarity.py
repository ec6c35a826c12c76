"""How like the texts that a model learned on new ones are: each by itself, and a table as a whole."""

from typing import NamedTuple

import numpy as np

_FEWEST_TO_COMPARE = 30
_SHIFT = 0.12  # the squared distance between two tables' means, as a share of the variance within them


class Familiarity(NamedTuple):
    """A text's profile is its encoder's vector or, in a model without one, what its terms add to each score."""

    centres: np.ndarray  # (width, n_categories), unit columns; with no columns, the profile itself is the nearness
    least: float  # a text that is less near than this to every category is unlike them all
    mean: np.ndarray  # (width,): of the profiles that the model learned on
    variance: float
    n_texts: int

    def nearness(self, profiles: np.ndarray) -> np.ndarray:
        return (np.einsum("tw,wk->tk", profiles, self.centres) if self.centres.size else profiles).max(1)

    def has_shifted(self, profiles: np.ndarray) -> bool:
        if min(len(profiles), self.n_texts) < _FEWEST_TO_COMPARE:
            return False
        variance = float(profiles.var(0).sum())
        by_chance = variance / len(profiles) + self.variance / self.n_texts
        distance = float(((profiles.mean(0) - self.mean) ** 2).sum())
        return distance - 3 * by_chance > _SHIFT * (variance + self.variance) / 2
