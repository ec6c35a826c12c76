"""The kernels that score a text from a folded table.

    score = sum(tf * weights[term]) / sqrt(floor + sum(tf^2 * norms[term])) + the same over pairs + offsets

Callers pass arrays that `FoldedTable` has checked: nothing here checks a bound.
"""

import numpy as np

from sortal.kernels import kernel
from sortal.simd import add_scaled, prefetch
from sortal.text import tokens as tk
from sortal.text.index import FOUND, FOUND_PER_TOKEN, answer_key, find, has_key
from sortal.text.tally import TALLY, tally
from sortal.text.tokens import TOKEN, scan

SCORED, EMPTY, NON_ANSWER, NO_KNOWN_WORDS, UNLIKE = range(5)  # what became of a text
_LONGEST_NON_ANSWER = 4
_AHEAD = 24  # rows: about as many as are added while one comes from memory


@kernel(_nrt=False)
def _is_non_answer(tokens: np.ndarray, slots: np.ndarray, bits: int) -> bool:
    key, words = 0, 0
    for token in tokens:
        if not token.flags & tk.SYMBOL or token.size > 1:  # an emoji is an answer, and a question mark is not
            key, words = answer_key(key, token.hash), words + 1
    return words == 0 or has_key(slots, bits, key)


@kernel(_nrt=False, fastmath=True)
def _add_rows(tallies: np.ndarray, weights: np.ndarray, scale: float, scores: np.ndarray) -> None:
    for at in range(-_AHEAD, len(tallies)):
        if at + _AHEAD < len(tallies):
            first = tallies[np.uint64(at + _AHEAD)].term * len(scores)
            prefetch(weights, first)
            prefetch(weights, first + len(scores) - 1)
        if at < 0:
            continue
        entry = tallies[at]
        add_scaled(scores, 0, weights, entry.term * len(scores), entry.amount * np.float32(scale), len(scores))


@kernel(inline="always")
def make_scratch(bounds: np.ndarray) -> tuple:
    """Room for the longest text. Pages that are never written to are never given memory."""
    room = 1
    for text in range(len(bounds) - 1):
        room = max(room, bounds[text + 1] - bounds[text])
    terms = FOUND_PER_TOKEN * room
    return (
        np.empty(room, TOKEN),
        np.empty(terms, FOUND),
        np.empty(terms + 1, TALLY),
        np.empty(8 * terms + 16, np.int64),
        np.empty(room, np.int32),
    )


@kernel(_nrt=False)
def score_tokens(utf8: np.ndarray, tokens: np.ndarray, table: tuple, scratch: tuple, scores: np.ndarray) -> tuple:
    """Add one text's scores to `scores`. Returns its status and its number of tallies, which stay in `scratch`."""
    characters, slots, sieve, bits, pair_window, weights, scale, norms, floor, offsets = table
    _, found, tallies, seen, bases = scratch
    status, count = NON_ANSWER, 0
    if len(tokens) > _LONGEST_NON_ANSWER or not _is_non_answer(tokens, slots, bits):
        hits = find(utf8, tokens, characters, slots, sieve, bits, pair_window, bases, found)
        count = tally(found[:hits], norms, floor, seen, tallies)
        status = SCORED if count else NO_KNOWN_WORDS
    # Row 0 of `offsets` starts a text that has evidence, and row 1 is the whole score of one that has none.
    for category in range(len(scores)):
        scores[category] = scores[category] + offsets[0, category] if count else offsets[1, category]
    _add_rows(tallies[:count], weights, scale, scores)
    return status, count


@kernel
def score_texts(utf8: np.ndarray, bounds: np.ndarray, scores: np.ndarray, *table: object) -> None:
    """Add the scores of each text `utf8[bounds[i]:bounds[i + 1]]` to `scores[i]`."""
    scratch = make_scratch(bounds)
    tokens = scratch[0]
    for text in range(len(bounds) - 1):
        count = scan(utf8, bounds[text], bounds[text + 1], table[0], False, tokens)
        score_tokens(utf8, tokens[:count], table, scratch, scores[text])
