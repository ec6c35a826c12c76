"""How much each of a text's terms counts."""

import math
from typing import Any

import numpy as np

from sortal.kernels import kernel
from sortal.simd import prefetch
from sortal.storage import read_only
from sortal.text.index import PAIR, Occurrences
from sortal.text.tokens import Tokens, home_slot

# A distinct term of one text: `amount` multiplies its row, and `found` is its first occurrence.
TALLY = np.dtype([("term", np.int32), ("found", np.int32), ("amount", np.float32), ("is_pair", np.int32)])
_DAMPED = (1 + np.log(np.maximum(np.arange(64), 1))).astype(np.float32)
_COUNT = 2**32 - 1
_LEAD = np.float32(8)


@kernel(_nrt=False, fastmath=True)
def tally(found: np.ndarray, norms: np.ndarray, floor: float, seen: np.ndarray, tallies: np.ndarray) -> int:
    """Count one text's distinct terms into `tallies`, and return how many there are.

    With no `norms`, an amount is the plain count. Otherwise it is the term's tf over the normaliser, where
    `tf = (1 + log(count)) * (1 + 8 / (8 + first place))`: titles and openings say most about a text.
    seen : int64 (at least 8 * len(found) + 16,), scratch for a table of terms (the upper half) and their counts
    """
    bits = 4
    while 1 << bits < 4 * len(found):
        bits += 1
    for slot in range(1 << bits):
        seen[slot] = 0
    count, mask = 0, np.uint64((1 << bits) - 1)
    for at in range(len(found)):
        term = np.int64(found[at].term)
        prefetch(norms, term)
        place = np.uint64(home_slot(term, bits))
        # Whether a term is new is hard to guess. So one product tests for "taken, and by another term", and each
        # term's place is written ahead, and kept only if the term turns out new.
        while (seen[place] >> 32 ^ term) * (seen[place] & _COUNT):
            place = place + np.uint64(1) & mask
        fresh = tallies[np.uint64(count)]
        fresh.term, fresh.found = place, at
        count += seen[place] == 0
        seen[place] = (seen[place] | term << 32) + 1
    words = pairs = np.float32(floor)
    n_words = 0
    for at in range(count):
        entry = tallies[at]
        counted, first = seen[np.uint64(entry.term)], found[np.uint64(entry.found)]
        entry.term, entry.is_pair, times = counted >> 32, first.kind == PAIR, counted & _COUNT
        if not len(norms):
            entry.amount = times
            continue
        # With plain `log`, the compiler works out the rare case for every term.
        tf = _DAMPED[np.uint64(times)] if times < len(_DAMPED) else np.float32(1 + math.log1p(times - 1))
        entry.amount = tf * (np.float32(1) + _LEAD / (_LEAD + np.float32(first.token)))
        square = entry.amount * entry.amount * norms[np.uint64(entry.term)]
        if entry.is_pair:
            pairs += square
        else:
            words, n_words = words + square, n_words + 1
    if len(norms):
        words, pairs = np.float32(1) / np.sqrt(words), np.float32(1) / np.sqrt(pairs)
        for at in range(count):
            tallies[at].amount *= words if at < n_words else pairs
    return count


@kernel(_nrt=False)
def _tally_all(
    found: np.ndarray, bounds: np.ndarray, norms: np.ndarray, seen: np.ndarray, tallies: np.ndarray, offsets: np.ndarray
) -> None:
    for text in range(len(bounds) - 1):
        done = offsets[text]
        offsets[text + 1] = done + tally(found[bounds[text] : bounds[text + 1]], norms, 1.0, seen, tallies[done:])


def term_frequencies(occurrences: Occurrences, tokens: Tokens, n_terms: int) -> Any:
    """A float32 scipy csr_array (n_texts, n_terms) of tf, as a model counts it. It uses up `occurrences`."""
    from scipy.sparse import csr_array  # predicting does without scipy

    found, bounds = occurrences
    found["token"] -= np.repeat(tokens.offsets[:-1], np.diff(bounds)).astype(np.int32)
    seen = np.empty(8 * np.diff(bounds).max(initial=0) + 16, np.int64)
    tallies, offsets = np.empty(len(found) + 1, TALLY), np.zeros_like(bounds)
    _tally_all(found, bounds, read_only(np.zeros(n_terms, np.float32)), seen, tallies, offsets)
    tallies = tallies[: offsets[-1]]
    parts = tallies["amount"].copy(), tallies["term"].copy(), offsets.astype(np.int32)
    return csr_array(parts, shape=(len(tokens.texts), n_terms))
