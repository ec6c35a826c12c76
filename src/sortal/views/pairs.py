"""The view of neighbouring words, which tells kinds of phrasing apart."""

import numpy as np

from sortal.matrices import presence, scaled, scaled_columns, squares
from sortal.views.base import Features, Folded
from sortal.views.terms import Terms

_FLOOR = 0.2  # under the normaliser's root, as a share of the median text's square


class PairView:
    """Pairs have a normaliser of their own, in which each adds its part of `norms`."""

    name, prior, unclaimed = "pairs", None, None
    variance = 1.0  # where few pairs repeat, those that do should not count the more for it

    def __init__(self, terms: Terms) -> None:
        pairs = terms.pool.pairs[: terms.n_texts]
        idf = np.log((1 + terms.n_texts) / (1 + presence(pairs).sum(0))) + 1
        lengths = squares(scaled_columns(pairs, idf))
        usual = float(np.median(lengths[lengths > 0])) if lengths.any() else 1.0
        self.norms = (idf**2 / usual * terms.floor / _FLOOR).astype(np.float32)
        pairs = scaled_columns(pairs, np.sqrt(self.norms))
        self.features = Features(scaled(pairs, (terms.floor + squares(pairs)) ** -0.5))

    def points(self, random: np.random.Generator) -> None:
        return None

    def fold(self, weights: np.ndarray, strength: float) -> Folded:
        return Folded(pairs=scaled(weights, np.sqrt(self.norms)))
