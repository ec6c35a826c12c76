"""Finding numbered terms in tokens: words, acronyms, phrases and word pairs, all in one hash table.

A word is found by its hash, and brings its *base*, a short hash of its stem. Phrases and pairs are found by the bases
of their words, so they match across inflection without a stemmer at hand.
"""

from typing import Any, NamedTuple

import numpy as np

from sortal.kernels import kernel
from sortal.simd import prefetch
from sortal.storage import read_only
from sortal.text import tokens as tk
from sortal.text.characters import characters
from sortal.text.tokens import Tokens, home_slot, read_character

# A key of 0 marks a free slot. `term` is -1 for a word or a phrase's beginning that is no term itself.
# In a phrase's entry, `base` says whether a longer phrase begins with it.
ENTRY = np.dtype([("key", np.int64), ("term", np.int32), ("base", np.int32)])
# `token` is the first of the `length` tokens that the term covers.
FOUND = np.dtype([("term", np.int32), ("token", np.int32), ("length", np.int16), ("kind", np.int16)])
WORD, BEGINNING, PHRASE, PAIR = range(4)  # BEGINNING: an unknown word, taken for the known word that it begins with
FOUND_PER_TOKEN = 3

ACRONYM_SALT = 0x5851F42D4C957F2D
TEXT_START = 1  # stands for the base before a text's first word
_AHEAD = 16  # tokens: about as long as a fetch from memory takes
_SHORTEST_BEGINNING, _LONGEST_BEGINNING, _LONGEST_ENDING = 4, 24, 3


@kernel(inline="always")
def phrase_key(key_so_far: Any, base: Any) -> Any:
    """The key of a phrase one word longer. A first word's key so far is its base. `.py_func` takes int64 arrays."""
    return (key_so_far + 0x632BE59BD9B4E019) * 0x2545F4914F6CDD1D + base


@kernel(inline="always")
def pair_key(first_base: Any, second_base: Any) -> Any:
    return (first_base + 0x1B03738712FAD5C9) * 0x369DEA0F31A53F85 + second_base


@kernel(inline="always")
def answer_key(key_so_far: Any, word_hash: Any) -> Any:
    """The key of a whole text of a few words, one word longer. An empty text's key is 0."""
    return (key_so_far + word_hash) * 0x5D588B656C078965 + 1


@kernel(inline="always")
def _slot_of(slots: np.ndarray, bits: int, key: int) -> Any:
    slot = np.uint64(home_slot(key, bits))
    while slots[slot].key != key and slots[slot].key != 0:
        slot = slot + np.uint64(1) & np.uint64(len(slots) - 1)
    return slot


@kernel(inline="always")
def has_key(slots: np.ndarray, bits: int, key: int) -> bool:
    return slots[_slot_of(slots, bits, key)].key != 0


@kernel(inline="always")
def _sieve_place(key: int, bits: int) -> tuple[Any, int]:
    mixed = home_slot(key, bits + 8)
    return np.uint64(mixed >> 12), 1 << (mixed & 63) | 1 << (mixed >> 6 & 63)


@kernel(_nrt=False)
def _insert(entries: np.ndarray, slots: np.ndarray, sieve: np.ndarray, bits: int) -> None:
    for entry in entries:
        key, term, base = entry.key, entry.term, entry.base
        if key == 0 or has_key(slots, bits, key):
            continue
        word, mask = _sieve_place(key, bits)
        sieve[word] |= mask
        place = home_slot(key, bits)
        while key:
            slot = slots[place]
            if slot.key == 0 or np.uint32(term) < np.uint32(slot.term):
                key, term, base, slot.key, slot.term, slot.base = slot.key, slot.term, slot.base, key, term, base
            place = place + 1 & len(slots) - 1


@kernel(inline="always")
def _look_up_unlikely(slots: np.ndarray, sieve: np.ndarray, bits: int, key: int) -> int:
    """The slot of a key that is probably absent, or -1. The sieve is small enough to stay in the processor's cache."""
    word, mask = _sieve_place(key, bits)
    if sieve[word] & mask != mask:
        return -1
    slot = _slot_of(slots, bits, key)
    return np.int64(slot) if slots[slot].key else -1  # type: ignore[return-value]


@kernel(_nrt=False)
def _known_beginning(
    utf8: np.ndarray, at: int, end: int, table: np.ndarray, slots: np.ndarray, sieve: np.ndarray, bits: int
) -> int:
    """The slot of the longest known word that this one begins with, or -1. A short one may lack only an ending."""
    hashed, letters, best = tk.SEED, 0, -1
    while at < end and letters < _LONGEST_BEGINNING:
        _, factor, addend, size = read_character(utf8, at, end, table)
        hashed, at, letters = hashed * factor + addend, at + size, letters + 1
        if letters >= _SHORTEST_BEGINNING + 2 or (letters >= _SHORTEST_BEGINNING and end - at <= _LONGEST_ENDING):
            slot = _look_up_unlikely(slots, sieve, bits, hashed)
            if slot >= 0 and slots[slot].term >= 0:
                best = slot
    return best


@kernel(inline="always")
def _note(found: np.ndarray, count: int, term: int, token: int, length: int, kind: int) -> int:
    place = found[np.uint64(count)]
    place.term, place.token, place.length, place.kind = term, token, length, kind
    return count + (term >= 0)


@kernel(_nrt=False)
def find(
    utf8: np.ndarray,
    tokens: np.ndarray,
    table: np.ndarray,
    slots: np.ndarray,
    sieve: np.ndarray,
    bits: int,
    pair_window: int,
    bases: np.ndarray,
    found: np.ndarray,
) -> int:
    """Write the terms of one text's tokens into `found`: its words, then its phrases, then its pairs. Returns how many.

    bases : int32 (at least n_tokens,), scratch
    found : FOUND (at least FOUND_PER_TOKEN * n_tokens,); the room past the words and phrases is scratch too
    """
    count = 0
    for at in range(min(len(tokens), _AHEAD)):
        prefetch(slots, home_slot(tokens[at].hash, bits))
    for at in range(len(tokens)):
        if at + _AHEAD < len(tokens):
            prefetch(slots, home_slot(tokens[np.uint64(at + _AHEAD)].hash, bits))
        token, kind = tokens[at], WORD
        entry = slots[_slot_of(slots, bits, token.hash)]
        if entry.key == 0 and token.flags & (tk.HAS_LETTER | tk.HAS_DIGIT) == tk.HAS_LETTER:
            slot = _known_beginning(utf8, token.start, token.start + token.size, table, slots, sieve, bits)
            if slot >= 0:
                entry, kind = slots[slot], BEGINNING
        term = entry.term
        bases[at] = entry.base
        if token.flags & tk.ACRONYM:
            slot = _look_up_unlikely(slots, sieve, bits, token.hash ^ ACRONYM_SALT)
            if slot >= 0:
                term, kind = slots[slot].term, WORD
        count = _note(found, count, term, at, 1, kind)

    before = TEXT_START
    for at in range(min(len(tokens), pair_window)):
        prefetch(slots, home_slot(pair_key(before, bases[at]), bits))
        before = bases[at]

    # Few words begin a phrase. Listing them first, with no branch, lets the table's answers be awaited together.
    starts, candidates = found[count + len(tokens) :], 0
    for at in range(len(tokens) - 1):
        word, mask = _sieve_place(phrase_key(np.int64(bases[at]), bases[np.uint64(at + 1)]), bits)
        starts[np.uint64(candidates)].token = at
        candidates += sieve[word] & mask == mask
    for candidate in range(candidates):
        at = starts[candidate].token
        prefetch(slots, home_slot(phrase_key(np.int64(bases[at]), bases[at + 1]), bits))
    free = 0
    for candidate in range(candidates):
        at = starts[candidate].token
        if at < free:
            continue
        key, term, length = np.int64(bases[at]), -1, 1
        for last in range(at + 1, min(len(tokens), at + 100)):
            key = phrase_key(key, bases[last])
            slot = _look_up_unlikely(slots, sieve, bits, key)
            if slot < 0 or tokens[last].flags & tk.AFTER_BREAK:
                break
            if slots[slot].term >= 0:
                term, length = slots[slot].term, last - at + 1
            if not slots[slot].base:
                break
        count, free = _note(found, count, term, at, length, PHRASE), at + length

    before = TEXT_START
    for at in range(min(len(tokens), pair_window)):
        term = slots[_slot_of(slots, bits, pair_key(before, bases[at]))].term
        count = _note(found, count, term, max(at - 1, 0), min(at + 1, 2), PAIR)
        before = bases[at]
    return count


@kernel(_nrt=False)
def _find_all(
    utf8: np.ndarray,
    tokens: np.ndarray,
    bounds: np.ndarray,
    table: np.ndarray,
    index: tuple[np.ndarray, np.ndarray, int, int],
    bases: np.ndarray,
    found: np.ndarray,
    offsets: np.ndarray,
) -> None:
    for text in range(len(bounds) - 1):
        first, done = bounds[text], offsets[text]
        count = find(utf8, tokens[first : bounds[text + 1]], table, *index, bases, found[done:])
        for at in range(done, done + count):
            found[at].token += first
        offsets[text + 1] = done + count


class Occurrences(NamedTuple):
    """The terms found in many texts. Text i owns `found[offsets[i]:offsets[i + 1]]`."""

    found: np.ndarray  # FOUND; `token` counts from the first text's first token
    offsets: np.ndarray

    def counts(self, n_terms: int) -> Any:
        """A float32 scipy csr_array (n_texts, n_terms) of how often each text has each term."""
        from scipy.sparse import csr_array  # predicting does without scipy

        parts = np.ones(len(self.found), np.float32), self.found["term"].copy(), self.offsets.astype(np.int32)
        # Transposing sorts in linear time.
        by_term = csr_array(parts, shape=(len(self.offsets) - 1, n_terms)).tocsc()
        by_term.sum_duplicates()
        return by_term.tocsr()


def entries_of(keys: np.ndarray, terms: Any, bases: Any = 0) -> np.ndarray:
    entries = np.empty(len(keys), ENTRY)
    entries["key"], entries["term"], entries["base"] = keys, terms, bases
    return entries


class TermIndex(NamedTuple):
    """The hash table, in the order of `find`'s arguments. Pairs are sought in a text's first `pair_window` words."""

    slots: np.ndarray
    sieve: np.ndarray
    bits: int
    pair_window: int

    @classmethod
    def of(cls, entries: np.ndarray, pair_window: int = 0) -> "TermIndex":
        """Of two entries with one key, the first counts. Terms with low numbers are found fastest."""
        bits = max(6, (2 * len(entries)).bit_length())
        slots, sieve = np.zeros(1 << bits, ENTRY), np.zeros(1 << bits - 4, np.int64)
        slots["term"] = -1
        _insert(read_only(entries, ENTRY), slots, sieve, bits)
        return cls(slots, sieve, bits, pair_window)

    def occurrences(self, tokens: Tokens) -> Occurrences:
        found, offsets = np.empty(FOUND_PER_TOKEN * len(tokens), FOUND), np.zeros_like(tokens.offsets)
        bases = np.empty(np.diff(tokens.offsets).max(initial=0), np.int32)
        _find_all(tokens.texts.utf8, tokens.records, tokens.offsets, characters(), tuple(self), bases, found, offsets)
        return Occurrences(found[: offsets[-1]], offsets)
