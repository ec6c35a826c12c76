"""Which clusters a codebook has no category for."""

import numpy as np

from sortal.codebook import Codebook, levels_of
from sortal.discovery.corpus import Corpus
from sortal.discovery.names import Namer
from sortal.discovery.sample import without_addresses
from sortal.matrices import unit

# A name covers a cluster at this nearness. The cluster that it suits best gets the whole bonus, and others a share.
_COVERS, _BONUS = 0.8, 0.5
_EXAMPLES_SHARE = 1 / 3
_OUTSKIRTS = 0.2  # an example must lie nearer to a cluster's centre than this share of its own texts do


def lacking(known: Codebook, namer: Namer, members: np.ndarray) -> np.ndarray:
    """bool (n_clusters,): true where no category's name or description suits, and none has its examples there."""
    leaves = set(known.leaves)
    wordings = []
    for path, category in zip(known.paths, known, strict=True):
        if path in leaves:
            levels = [str(level).replace("_", " ") for level in levels_of(path)]
            wordings += [levels[-1], " ".join(levels), category.description, *category.always]
    vectors = namer.corpus.embed([wording.lower() for wording in dict.fromkeys(wordings) if wording])
    nearness = namer.candidates(members).measure(vectors)
    suits = nearness + _BONUS * nearness / nearness.max(0).clip(0.05)
    return (suits.max(1) < _COVERS) & ~_holds_examples(known, namer.corpus, members)


def _holds_examples(known: Codebook, corpus: Corpus, members: np.ndarray) -> np.ndarray:
    mean = corpus.vectors.mean(0)
    points = unit(corpus.vectors - mean)
    centres = unit(members @ points)
    edges = np.array(
        [np.quantile(points[row > 0] @ centre, _OUTSKIRTS) for row, centre in zip(members, centres, strict=True)]
    )
    holds = np.zeros(len(members), bool)
    for examples in filter(None, (category.examples for category in known)):
        cosines = unit(corpus.embed(list(map(without_addresses, examples))) - mean) @ centres.T
        inside = (cosines == cosines.max(1, keepdims=True)) & (cosines >= edges)
        holds |= inside.mean(0) >= _EXAMPLES_SHARE
    return holds
