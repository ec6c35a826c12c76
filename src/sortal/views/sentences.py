"""The view of whole sentences, through an encoder."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sortal.matrices import one_hot, unit
from sortal.views.base import Features, Folded

if TYPE_CHECKING:
    from sortal.vectors.encoder import Encoder
    from sortal.vectors.library import Library

# Our encoder was taught one threshold for every codebook. A few texts miss it though they have a category, and of those
# that have none, only some miss it.
_NEAR, _FAR_ANYWAY, _FAR_IN_ALL, _UNCLAIMED = 0.3, 0.08, 1.8, (0.04, 0.35)


class SentenceView:
    """`directions` (n_categories, width) has a unit row for each category that the codebook says something of."""

    name = "sentences"

    def __init__(self, vectors: np.ndarray, directions: np.ndarray, is_ours: bool = False) -> None:
        self.directions, self.features = directions, Features(vectors)
        # Some encoders keep all their vectors close together, and then small differences mean much.
        self.variance = max(Features(np.vstack([vectors[:500], directions[directions.any(1)][:20]])).variance(), 0.05)
        self.prior = vectors @ directions.T / np.float32(self.variance)
        far = float((self.prior.max(1) * self.variance < _NEAR).mean())
        self.unclaimed = float(np.clip(_FAR_IN_ALL * (far - _FAR_ANYWAY), *_UNCLAIMED)) if is_ours else None

    def points(self, random: np.random.Generator) -> np.ndarray:
        return self.features.left

    def fold(self, weights: np.ndarray, strength: float) -> Folded:
        return Folded(encoder=weights + np.float32(strength / self.variance) * self.directions.T)


def directions_of(
    names: Sequence[Sequence[str]], details: Sequence[Sequence[str]], encoder: "Encoder", library: "Library | None"
) -> np.ndarray:
    """Where each category's texts should lie, from its `names` and from `details` such as examples."""

    def sums(groups: Sequence[Sequence[str]], recall: bool) -> np.ndarray:
        texts = [text for group in groups for text in group]
        distinct, places = np.unique(np.array(texts, object), return_inverse=True)
        vectors = encoder.encode(distinct.tolist())
        vectors = unit(vectors + library.recall(vectors)) if library and recall else vectors
        return one_hot(np.repeat(np.arange(len(groups)), list(map(len, groups))), len(groups)).T @ vectors[places]

    return unit(2 * unit(sums(names, recall=True)) + sums(details, recall=False))
