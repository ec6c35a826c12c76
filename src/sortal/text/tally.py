"""How much each of a text's terms counts."""

import math
from typing import Any

import numpy as np

from sortal.kernels import kernel
from sortal.storage import read_only
from sortal.text.index import PAIR, TermIndex
from sortal.text.tokens import Tokens, home_slot

# A distinct term of one text: `amount` multiplies its row, and `found` is its first occurrence.
TALLY = np.dtype([("term", np.int32), ("found", np.int32), ("amount", np.float32), ("is_pair", np.int32)])
_DAMPED = (1 + np.log(np.maximum(np.arange(64), 1))).astype(np.float32)
_LEAD = np.float32(8)


@kernel(_nrt=False, fastmath=True)
def tally(found: np.ndarray, norms: np.ndarray, floor: float, seen: np.ndarray, tallies: np.ndarray) -> int:
    """Count one text's distinct terms into `tallies`, and return how many there are.

    With no `norms`, an amount is the plain count. Otherwise it is the term's tf over the normaliser, where
    `tf = (1 + log(count)) * (1 + 8 / (8 + first place))`: titles and openings say most about a text.
    seen : int32 (at least 8 * len(found) + 16,), scratch
    """
    bits = 4
    while 1 << bits < 4 * len(found):
        bits += 1
    for slot in range(1 << bits):
        seen[slot] = -1
    count, mask = 0, np.uint64((1 << bits) - 1)
    for at in range(len(found)):
        term = found[at].term
        place = np.uint64(home_slot(term, bits))
        # A new term is written ahead, and kept only if it turns out new: that saves a branch that is hard to guess.
        fresh = tallies[np.uint64(count)]
        fresh.term, fresh.found, fresh.amount, fresh.is_pair = term, at, 0, found[at].kind == PAIR
        while True:
            owner = count if seen[place] < 0 else seen[place]
            if tallies[np.uint64(owner)].term == term:
                break
            place = place + np.uint64(1) & mask
        seen[place] = owner
        tallies[np.uint64(owner)].amount += np.float32(1)
        count += owner == count
    if not len(norms):
        return count
    words = pairs = np.float32(floor)
    for at in range(count):
        entry = tallies[at]
        tf = _DAMPED[np.uint64(entry.amount)] if entry.amount < len(_DAMPED) else 1 + math.log(entry.amount)
        entry.amount = tf * (np.float32(1) + _LEAD / (_LEAD + np.float32(found[entry.found].token)))
        square = entry.amount * entry.amount * norms[np.uint64(entry.term)]
        words, pairs = (words, pairs + square) if entry.is_pair else (words + square, pairs)
    words, pairs = np.float32(1) / np.sqrt(words), np.float32(1) / np.sqrt(pairs)
    for at in range(count):
        tallies[at].amount *= pairs if tallies[at].is_pair else words
    return count


@kernel(_nrt=False)
def _tally_all(
    found: np.ndarray, bounds: np.ndarray, norms: np.ndarray, seen: np.ndarray, tallies: np.ndarray, offsets: np.ndarray
) -> None:
    for text in range(len(bounds) - 1):
        done = offsets[text]
        offsets[text + 1] = done + tally(found[bounds[text] : bounds[text + 1]], norms, 1.0, seen, tallies[done:])


def term_frequencies(index: TermIndex, tokens: Tokens, n_terms: int) -> Any:
    """A float32 scipy csr_array (n_texts, n_terms) of tf, as a model with this index counts it."""
    from scipy.sparse import csr_array  # predicting does without scipy

    found, bounds = index.occurrences(tokens)
    found["token"] -= np.repeat(tokens.offsets[:-1], np.diff(bounds)).astype(np.int32)
    seen = np.empty(8 * np.diff(bounds).max(initial=0) + 16, np.int32)
    tallies, offsets = np.empty(len(found) + 1, TALLY), np.zeros_like(bounds)
    _tally_all(found, bounds, read_only(np.zeros(n_terms, np.float32)), seen, tallies, offsets)
    tallies = tallies[: offsets[-1]]
    parts = tallies["amount"].copy(), tallies["term"].copy(), offsets.astype(np.int32)
    return csr_array(parts, shape=(len(tokens.texts), n_terms))
