"""The texts that a fit learns from: distinct, bounded in number, and in an order that the input's does not affect."""

from dataclasses import dataclass

import numpy as np

from sortal.estimator.labels import Labels
from sortal.matrices import one_hot, scaled
from sortal.text.strings import Strings
from sortal.text.tokens import hash_words

_MOST_UNLABELLED, _MOST_LABELLED = 20_000, 100_000
_MOST_CELLS = 20_000_000  # texts times categories
_LONGEST_TEXT, _MOST_BYTES = 20_000, 60_000_000
# An encoder's work, in bytes: it reads a text's opening, and each text costs a little besides.
_ENCODED_BYTES, _BYTES_PER_TEXT, _LARGE_JOB, _LARGE_JOB_SAMPLE = 500, 20, 2_200_000, 700_000
_ALWAYS_KEPT = 20  # labelled texts of each category


@dataclass(frozen=True)
class Sample:
    texts: Strings
    targets: np.ndarray  # float32 (n_texts, n_categories): the share of a text's labelled copies with each label
    parents: np.ndarray  # bool, alike: the categories under its labels that name only a parent
    weights: np.ndarray  # how much its labels count, more if it had several labelled copies; 0 if it had none
    picked: np.ndarray  # as in `Labels`
    places: np.ndarray  # for each input text, its place here, or -1
    is_partial: bool  # whether unlabelled texts were left out to spare the encoder

    @classmethod
    def of(cls, texts: Strings, labels: Labels, random: np.random.Generator, encoded: bool = False) -> "Sample":
        """Texts are ordered by a seeded hash, so the first ones are a fair draw. Empty ones are left out."""
        keys = hash_words(texts) * (2 * random.integers(2**61) + 1)
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        grouping = one_hot(groups, len(firsts)).T.tocsr()
        weights = labels.known * labels.weights
        copies, members = grouping @ weights, grouping @ scaled(labels.members.astype(np.float32), weights)
        known, sizes = copies > 0, np.diff(texts.offsets)[firsts].clip(0, _LONGEST_TEXT)
        usable = sizes > 0

        rows = _MOST_CELLS // len(labels.categories)
        unlabelled = _first(~known & usable, sizes, min(_MOST_UNLABELLED, rows))
        costs = np.cumsum((sizes.clip(0, _ENCODED_BYTES) + _BYTES_PER_TEXT) * (~known & usable))
        if is_partial := bool(encoded and costs[-1] > _LARGE_JOB):
            unlabelled &= costs <= _LARGE_JOB_SAMPLE
        kept = _first(known & usable, sizes, min(_MOST_LABELLED, rows)) | unlabelled
        by_category = members.tocsc()
        by_category.sort_indices()
        ranks = np.arange(by_category.nnz) - np.repeat(by_category.indptr[:-1], np.diff(by_category.indptr))
        kept[by_category.indices[ranks < _ALWAYS_KEPT]] = True
        kept &= usable

        chosen = np.flatnonzero(kept)
        targets = members[chosen].toarray() / copies[chosen].clip(1e-6)[:, None]
        places = np.where(kept, np.cumsum(kept) - 1, -1)[groups]
        parents = (grouping @ labels.parents.astype(np.float32))[chosen].toarray() > 0
        weights = np.minimum(copies[chosen], 1 + np.log(copies[chosen].clip(1)))
        picked = labels.picked[firsts[chosen]]
        return cls(texts.take(firsts[chosen], _LONGEST_TEXT), targets, parents, weights, picked, places, is_partial)


def _first(wanted: np.ndarray, sizes: np.ndarray, most: int) -> np.ndarray:
    return wanted & (np.cumsum(wanted) <= most) & (np.cumsum(sizes * wanted) <= _MOST_BYTES)
