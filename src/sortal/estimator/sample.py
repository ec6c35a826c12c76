"""The texts that a fit learns from: distinct, bounded in number, and in an order that the input's does not affect."""

from dataclasses import dataclass

import numpy as np

from sortal.estimator.labels import Labels
from sortal.matrices import one_hot
from sortal.text.strings import Strings
from sortal.text.tokens import hash_words

_MOST_UNLABELLED, _MOST_LABELLED = 20_000, 100_000
_MOST_CELLS = 20_000_000  # texts times categories
_LONGEST_TEXT, _MOST_BYTES = 20_000, 60_000_000
_ALWAYS_KEPT = 20  # labelled texts of each category


@dataclass(frozen=True)
class Sample:
    texts: Strings
    targets: np.ndarray  # float32 (n_texts, n_categories): the share of a text's labelled copies with each label
    known: np.ndarray  # bool (n_texts,)
    copies: np.ndarray  # how many labelled copies each text had
    places: np.ndarray  # for each input text, its place here, or -1

    @classmethod
    def of(cls, texts: Strings, labels: Labels, random: np.random.Generator) -> "Sample":
        """Texts are ordered by a seeded hash, so the first ones are a fair draw. Empty ones are left out."""
        keys = hash_words(texts) * (2 * random.integers(2**61) + 1)
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        grouping = one_hot(groups, len(firsts)).T.tocsr()
        copies, members = grouping @ labels.known.astype(np.float32), grouping @ labels.members.astype(np.float32)
        known, sizes = copies > 0, np.diff(texts.offsets)[firsts].clip(0, _LONGEST_TEXT)
        usable = sizes > 0

        rows = _MOST_CELLS // len(labels.categories)
        kept = _first(known & usable, sizes, min(_MOST_LABELLED, rows)) | _first(
            ~known & usable, sizes, min(_MOST_UNLABELLED, rows)
        )
        by_category = members.tocsc()
        by_category.sort_indices()
        ranks = np.arange(by_category.nnz) - np.repeat(by_category.indptr[:-1], np.diff(by_category.indptr))
        kept[by_category.indices[ranks < _ALWAYS_KEPT]] = True
        kept &= usable

        chosen = np.flatnonzero(kept)
        targets = members[chosen].toarray() / copies[chosen].clip(1)[:, None]
        places = np.where(kept, np.cumsum(kept) - 1, -1)[groups]
        return cls(texts.take(firsts[chosen], _LONGEST_TEXT), targets, known[chosen], copies[chosen], places)


def _first(wanted: np.ndarray, sizes: np.ndarray, most: int) -> np.ndarray:
    return wanted & (np.cumsum(wanted) <= most) & (np.cumsum(sizes * wanted) <= _MOST_BYTES)
