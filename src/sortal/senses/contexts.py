"""Section 4.1 of Ifrim's thesis: a sense's context as a bag of words, and its cosine with a window of text."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import scipy.sparse as sp

from sortal.kernels import kernel
from sortal.matrices import one_hot, places_in, unit, with_data
from sortal.storage import Stored, cached_arrays, read_only
from sortal.text.characters import fold
from sortal.text.languages import function_words, stem_words
from sortal.text.strings import Strings, offsets_of
from sortal.text.tokens import hash_words, tokenise
from sortal.thesaurus import Thesaurus

Rows = tuple[np.ndarray, np.ndarray]  # a sparse matrix's row offsets and columns, as kernels take them

_CONCEPTS_AT_ONCE = 4000
_SKETCH_SIZE = 48


@kernel(inline="always")
def smart_tf(count: np.ndarray) -> np.ndarray:
    """The SMART system's damping of counts of at least 1. `.py_func` takes arrays."""
    return 1 + np.log(1 + np.log(count))


def rows_of(matrix: sp.csr_array) -> Rows:
    return read_only(matrix.indptr, np.int32), read_only(matrix.indices, np.int32)


class SenseContexts:
    """The terms and glosses of each concept and of its neighbours up to `depth` links away, as vectors of stems.

    The neighbours are hypernyms, hyponyms and holonyms, and from a depth of 2, siblings. Inverse document frequencies
    take the contexts of all concepts as the collection.
    """

    def __init__(self, thesaurus: Thesaurus, depth: int) -> None:
        self.thesaurus, self.depth = thesaurus, depth
        self._name = f"1-{thesaurus.fingerprint}-{depth}"
        self._links = {kind: thesaurus.links(kind) for kind in ("broader", "narrower", "whole")}
        arrays, _ = cached_arrays(f"contexts-{self._name}", self._compile)
        self._stems, self.idf = arrays["stems"], arrays["idf"]
        self._own = self._matrix(arrays)

    @staticmethod
    @lru_cache(maxsize=4)
    def of(thesaurus: Thesaurus, depth: int) -> "SenseContexts":
        return SenseContexts(thesaurus, depth)

    def bags(self, strings: Sequence[str]) -> sp.csr_array:
        """float32 (n_strings, n_stems): how often each string has each stem of the thesaurus."""
        stems, owners = self._stems_in(strings)
        return self._counted(stems, owners, len(strings))

    def vectors(self, concepts: np.ndarray) -> sp.csr_array:
        """float32 (len(concepts), n_stems): tf-idf rows of length 1."""
        counts = self._counts(concepts)
        return unit(with_data(counts, smart_tf.py_func(counts.data) * self.idf[counts.indices]))

    def sketches(self) -> sp.csr_array:
        """The vectors of all concepts, each cut to its heaviest stems: small enough to keep, and quick to compare."""

        def compute() -> Stored:
            return _arrays(sp.vstack([_heaviest(self.vectors(part)) for part in self._parts()], format="csr")), {}

        return self._matrix(cached_arrays(f"sketches-{self._name}", compute)[0])

    def _compile(self) -> Stored:
        stems, owners = self._stems_in(self.thesaurus.descriptions())
        self._stems = np.unique(stems)
        self._own = self._counted(stems, owners, len(self.thesaurus))
        holders = sum(np.bincount(self._counts(part).indices, minlength=len(self._stems)) for part in self._parts())
        idf = np.log((1 + len(self.thesaurus)) / holders).astype(np.float32)
        return {"stems": self._stems, "idf": idf, **_arrays(self._own)}, {}

    def _parts(self) -> Iterator[np.ndarray]:
        for start in range(0, len(self.thesaurus), _CONCEPTS_AT_ONCE):
            yield np.arange(start, min(start + _CONCEPTS_AT_ONCE, len(self.thesaurus)))

    def _counts(self, concepts: np.ndarray) -> sp.csr_array:
        near = start = one_hot(concepts, len(self.thesaurus))
        for links in self._links.values():
            reached = start
            for _ in range(self.depth):
                reached = (reached @ links).sign()
                near = near + reached
        if self.depth >= 2:
            near = near + start @ self._links["broader"] @ self._links["narrower"]
        return near.sign() @ self._own

    def _stems_in(self, strings: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The hash of each content word's stem, and the string that it is in."""
        tokens, language = tokenise(Strings.of(strings)), self.thesaurus.language
        numbers, firsts = tokens.distinct()
        words, grammar = [fold(word) for word in tokens.spellings(firsts)], function_words(language)
        kept = np.array([word not in grammar and word[:1].isalpha() for word in words], bool)[numbers]
        bases = [self.thesaurus.irregular.get(word, word) for word in words]
        return hash_words(stem_words(bases, language))[numbers[kept]], tokens.owners()[kept]

    def _counted(self, stems: np.ndarray, owners: np.ndarray, n_rows: int) -> sp.csr_array:
        columns = places_in(self._stems, stems)
        known = columns >= 0
        places = owners[known].astype(np.int32), columns[known].astype(np.int32)
        return sp.csr_array((np.ones(known.sum(), np.float32), places), shape=(n_rows, len(self._stems)))

    def _matrix(self, arrays: dict[str, np.ndarray]) -> sp.csr_array:
        parts = arrays["values"], arrays["columns"], arrays["offsets"]
        return sp.csr_array(parts, shape=(len(self.thesaurus), len(self._stems)))


def _arrays(matrix: sp.csr_array) -> dict[str, np.ndarray]:
    return {"values": matrix.data, "columns": matrix.indices, "offsets": matrix.indptr}


def _heaviest(matrix: sp.csr_array) -> sp.csr_array:
    lengths = np.diff(matrix.indptr)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    order = np.argsort((rows << 32) - matrix.data.view(np.int32))  # the bits of positive floats sort as they do
    kept = order[np.arange(len(rows)) - matrix.indptr[rows] < _SKETCH_SIZE]
    offsets = offsets_of(np.minimum(lengths, _SKETCH_SIZE)).astype(np.int32)
    return unit(sp.csr_array((matrix.data[kept], matrix.indices[kept], offsets), shape=matrix.shape))


@kernel(_nrt=False)
def _recount(term: int, change: int, stems: Rows, idf: np.ndarray, counts: np.ndarray, weights: np.ndarray) -> float:
    """Change the count of each of a term's stems in the window, and return the change in its squared length."""
    growth = 0.0
    for stem in stems[1][stems[0][term] : stems[0][term + 1]]:
        growth -= np.float64(weights[stem]) ** 2
        counts[stem] += change
        weights[stem] = idf[stem] * (smart_tf(counts[stem]) if counts[stem] > 1 else max(counts[stem], 0))
        growth += np.float64(weights[stem]) ** 2
    return growth


@kernel(fastmath=True)
def window_cosines(
    terms: np.ndarray,
    bounds: np.ndarray,
    window: int,
    stems: Rows,
    idf: np.ndarray,
    senses: Rows,
    contexts: Rows,
    values: np.ndarray,
) -> np.ndarray:
    """float32, one per sense: the cosine of its context and the `window` mentions on each side, less the word itself.

    terms : (n_mentions,), each a row of `stems`; text i owns `terms[bounds[i]:bounds[i + 1]]`
    senses : per mention, its senses as rows of `contexts`, whose entries are `values`
    """
    cosines = np.zeros(len(senses[1]), np.float32)
    counts, weights, hidden = np.zeros(len(idf), np.int32), np.zeros(len(idf), np.float32), 1 << 24
    for text in range(len(bounds) - 1):
        first, stop, square = bounds[text], bounds[text + 1], 0.0
        reach = min(window, stop - first)
        for at in range(first - reach, stop + reach + 1):
            if at + reach < stop:
                square += _recount(terms[at + reach], 1, stems, idf, counts, weights)
            if at - reach > first:
                square += _recount(terms[at - reach - 1], -1, stems, idf, counts, weights)
            if not first <= at < stop:
                continue
            length = np.sqrt(max(square + _recount(terms[at], -hidden, stems, idf, counts, weights), 1e-12))
            for sense in range(senses[0][at], senses[0][at + 1]):
                row, total = senses[1][sense], np.float32(0)
                for entry in range(contexts[0][row], contexts[0][row + 1]):
                    total += values[np.uint32(entry)] * weights[np.uint32(contexts[1][np.uint32(entry)])]
                cosines[sense] = total / length
            _recount(terms[at], hidden, stems, idf, counts, weights)
    return cosines
