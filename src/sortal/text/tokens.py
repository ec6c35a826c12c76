"""The one tokeniser: UTF-8 bytes to spans, hashes and flags.

A word is a run of letters, digits and marks; "don't" is one word, with the hash of "dont", and any other apostrophe
splits. A symbol, or a letter of a script written without spaces, is a token by itself.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sortal.kernels import kernel
from sortal.simd import prefetch
from sortal.text import characters as chars
from sortal.text.characters import characters, fold
from sortal.text.strings import Strings, owners_of

# A token's flags. The first few are the kinds of its characters.
HAS_LOWER, HAS_DIGIT, HAS_LETTER = chars.LOWER, chars.DIGIT, chars.LETTER
SYMBOL, UNSPACED, PUNCTUATION = chars.SYMBOL, chars.UNSPACED, chars.PUNCTUATION
CAPITALISED = 2048
ACRONYM = 4096  # all capitals, and not one of three such words in a row
AFTER_BREAK = 8192  # punctuation and a space come before it, so no phrase runs into it
SENTENCE_START = 16384

SEED, _FACTOR = np.array([chars.SEED, chars.FACTOR], np.uint64).view(np.int64)
_BREAK = chars.SPACE | chars.PUNCTUATION
_SENTENCE_BREAK = chars.SPACE | chars.FULL_STOP
_GAPS = np.arange(8) << 7  # each mix of spaces, punctuation and full stops
_GAP_FLAGS = AFTER_BREAK * (_GAPS & _BREAK == _BREAK) | SENTENCE_START * (_GAPS & _SENTENCE_BREAK == _SENTENCE_BREAK)

# The character table for ASCII bytes; other bytes are of every kind. A step outside a word resets the hash.
_BYTE_KINDS = np.where(np.arange(256) < 128, characters()[:256, chars.KIND_COLUMN], -1)
_BYTE_MASKS = np.where(_BYTE_KINDS & chars.WORD, -1, 0)
_BYTE_FACTORS = np.where(_BYTE_MASKS, characters()[:256, chars.FACTOR_COLUMN], 0)
_BYTE_ADDENDS = np.where(_BYTE_MASKS, characters()[:256, chars.ADDEND_COLUMN], SEED)

TOKEN = np.dtype([("hash", np.int64), ("start", np.int64), ("size", np.int32), ("flags", np.int32)])


@kernel(inline="always")
def read_character(utf8: np.ndarray, at: int, end: int, table: np.ndarray) -> tuple[int, int, int, int]:
    """The kind, hash factor, hash addend and byte count of the character at `at`. Never reads past `end`."""
    code, size = np.int64(utf8[np.uint64(at)]), 1
    if code >= 0x80:
        size = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
        if code < 0xC0 or at + size > end:
            return chars.SPACE, 1, 0, 1
        code &= 0x7F >> size
        for following in range(at + 1, at + size):
            code = code << 6 | utf8[np.uint64(following)] & 0x3F
        if code >= chars.TABLE_SIZE:
            return chars.UNSPACED if code < chars.IDEOGRAPHS_END else chars.SPACE, _FACTOR, code * SEED, size
    row = np.uint64(code)
    return table[row, chars.KIND_COLUMN], table[row, chars.FACTOR_COLUMN], table[row, chars.ADDEND_COLUMN], size


@kernel(inline="always")
def _ends_negation(utf8: np.ndarray, apostrophe: int, after: int, end: int) -> bool:
    if after >= end or utf8[apostrophe - 1] | 32 != ord("n") or utf8[after] | 32 != ord("t"):
        return False
    return after + 1 == end or not ord("a") <= utf8[after + 1] | 32 <= ord("z")


@kernel(inline="always")
def _note(tokens: np.ndarray, count: int, hashed: int, end: int, size: int, kinds: int) -> None:
    token = tokens[np.uint64(count)]
    token.hash, token.start, token.size, token.flags = hashed, end, size, kinds


@kernel(_nrt=False)
def _cut(utf8: np.ndarray, at: int, end: int, table: np.ndarray, singles: int, tokens: np.ndarray) -> int:
    """`scan`, but each `start` is the token's end, and `flags` has the kinds of a word and of the gap before it.

    singles : the kinds of character that are tokens by themselves
    """
    count, hashed, size, kinds = 0, SEED, 0, _BREAK | _SENTENCE_BREAK
    unusual = singles | chars.APOSTROPHE
    while at < end:
        byte = utf8[np.uint64(at)]
        if not _BYTE_KINDS[byte] & unusual:
            # Where a word ends is hard to guess, so common characters take no branch on it: the word so far is
            # written at every step, and kept only if it turns out complete. Masks are all ones or all zeros.
            in_word = -np.int64(size > 0)
            while not _BYTE_KINDS[byte] & unusual:
                _note(tokens, count, hashed, at, size, kinds)
                complete, in_word = in_word & ~_BYTE_MASKS[byte], _BYTE_MASKS[byte]
                count, kinds = count - complete, kinds & ~complete | _BYTE_KINDS[byte]
                hashed, size = hashed * _BYTE_FACTORS[byte] + _BYTE_ADDENDS[byte], size + 1 & in_word
                at += 1
                if at == end:
                    break
                byte = utf8[np.uint64(at)]
            continue

        kind, factor, addend, step = read_character(utf8, at, end, table)
        if kind & chars.WORD or (size and kind & chars.MARK):
            hashed, size, kinds = hashed * factor + addend, size + step, kinds | kind
        elif size and kind & chars.APOSTROPHE and _ends_negation(utf8, at, at + step, end):
            size += step
        elif kind & chars.MARK:
            last = tokens[max(count - 1, 0)]
            if count and last.start == at:
                _note(tokens, count - 1, last.hash * factor + addend, at + step, last.size + step, last.flags)
        else:
            if size:
                _note(tokens, count, hashed, at, size, kinds)
                count, hashed, size, kinds = count + 1, SEED, 0, 0
            if kind & singles:
                _note(tokens, count, SEED * factor + addend, at + step, step, 0 if kind & PUNCTUATION else kinds)
                count += 1
            kinds = kind & chars.FULL_STOP if kind & (SYMBOL | UNSPACED) else kinds | kind
        at += step
    if size:
        _note(tokens, count, hashed, at, size, kinds)
    return count + (size > 0)


@kernel(_nrt=False)
def scan(utf8: np.ndarray, at: int, end: int, table: np.ndarray, punctuation: bool, tokens: np.ndarray) -> int:
    """Write the tokens of the text `utf8[at:end]` into `tokens`, and return how many there are.

    table : `characters()`
    tokens : TOKEN (at least end - at,)
    """
    count = _cut(utf8, at, end, table, SYMBOL | UNSPACED | PUNCTUATION * punctuation, tokens)
    capitals_run = 0
    for place in range(count):
        token = tokens[place]
        token.start -= token.size
        kinds, first = token.flags, read_character(utf8, token.start, end, table)[0]
        flags = kinds & 15 | first & (SYMBOL | UNSPACED | PUNCTUATION) | CAPITALISED * (first & chars.UPPER)
        flags |= _GAP_FLAGS[np.uint64(kinds >> 7 & 7)]
        capitals_run *= not kinds & chars.LOWER
        if (kinds & (chars.UPPER | chars.LOWER) == chars.UPPER) * token.size > 1:
            capitals_run += 1
            if capitals_run < 3:
                flags |= ACRONYM
            elif capitals_run == 3:
                earlier = place - 1
                while earlier >= 0 and not tokens[earlier].flags & HAS_LOWER:
                    tokens[earlier].flags &= ~ACRONYM
                    earlier -= 1
        token.flags = flags
    return count


@kernel(_nrt=False)
def _scan_all(
    utf8: np.ndarray, bounds: np.ndarray, table: np.ndarray, punctuation: bool, tokens: np.ndarray, offsets: np.ndarray
) -> None:
    for text in range(len(bounds) - 1):
        done = offsets[text]
        offsets[text + 1] = done + scan(utf8, bounds[text], bounds[text + 1], table, punctuation, tokens[done:])


@kernel(inline="always")
def hash_span(utf8: np.ndarray, at: int, end: int, table: np.ndarray) -> int:
    """The hash that `scan` gives to a token with these bytes."""
    hashed = SEED
    while at < end:
        _, factor, addend, size = read_character(utf8, at, end, table)
        hashed = hashed * factor + addend
        at += size
    return hashed


@kernel(_nrt=False)
def _hash_all(utf8: np.ndarray, bounds: np.ndarray, table: np.ndarray, hashes: np.ndarray) -> None:
    for word in range(len(hashes)):
        hashes[word] = hash_span(utf8, bounds[word], bounds[word + 1], table)


@dataclass(frozen=True)
class Tokens:
    """The tokens of many texts. Text i owns `records[offsets[i]:offsets[i + 1]]`."""

    texts: Strings
    records: np.ndarray  # TOKEN (n_tokens,); `start` counts bytes in `texts.utf8`
    offsets: np.ndarray  # int64 (n_texts + 1,)

    def __len__(self) -> int:
        return len(self.records)

    @property
    def hashes(self) -> np.ndarray:
        return self.records["hash"]

    @property
    def flags(self) -> np.ndarray:
        return self.records["flags"]

    def owners(self) -> np.ndarray:
        """Which text each token is in."""
        return owners_of(self.offsets)

    def spellings(self, which: np.ndarray | slice = slice(None)) -> list[str]:
        """The chosen tokens as they were typed."""
        chosen = self.records[which]
        return self.texts.spans(chosen["start"], chosen["start"] + chosen["size"])

    def character_spans(self) -> tuple[np.ndarray, np.ndarray]:
        """Each token's start and end, in characters from the start of its text."""
        starts = self.records["start"]
        return character_spans(self.texts, self.owners(), starts, starts + self.records["size"])

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """Number the distinct words as they come: each token's word (int32), and each word's first token."""
        return number_distinct(self.hashes)


def character_spans(
    texts: Strings, owners: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Byte positions in `texts.utf8` as character positions in the texts that own them."""
    base = texts.offsets[0]
    continuations = base + np.flatnonzero(texts.utf8[base : texts.offsets[-1]] & 0xC0 == 0x80)
    origin, start, end = (at - np.searchsorted(continuations, at) for at in (texts.offsets[owners], starts, ends))
    return start - origin, end - origin


@kernel
def _number_distinct(keys: np.ndarray, numbers: np.ndarray, firsts: np.ndarray) -> int:
    bits, count = 10, 0
    slots = np.zeros((1 << bits, 2), np.int64)  # a key, and its number plus one
    for at in range(len(keys)):
        if count >> bits - 1:
            bits += 2
            old, slots = slots, np.zeros((1 << bits, 2), np.int64)
            for entry in range(len(old)):
                if old[entry, 1]:
                    slot = _free_or_own(slots, bits, old[entry, 0])
                    slots[slot, 0], slots[slot, 1] = old[entry, 0], old[entry, 1]
        prefetch(slots, 2 * home_slot(keys[min(at + 16, len(keys) - 1)], bits))
        slot = _free_or_own(slots, bits, keys[at])
        if not slots[slot, 1]:
            firsts[count] = at
            count += 1
            slots[slot, 0], slots[slot, 1] = keys[at], count
        numbers[at] = slots[slot, 1] - 1
    return count


@kernel(inline="always")
def home_slot(key: int, bits: int) -> int:
    """Where a key belongs in an open-addressed table of 2 ** bits slots."""
    return np.int64(np.uint64(key * _FACTOR) >> np.uint64(64 - bits))  # type: ignore[return-value]


@kernel(_nrt=False)
def _free_or_own(slots: np.ndarray, bits: int, key: int) -> int:
    slot = home_slot(key, bits)
    while slots[slot, 1] and slots[slot, 0] != key:
        slot = slot + 1 & len(slots) - 1
    return slot


def number_distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number int64 `keys` in order of first appearance, in linear time: each key's number, and each number's place."""
    numbers, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
    return numbers, firsts[: _number_distinct(np.array(keys, np.int64), numbers, firsts)].copy()


def tokenise(texts: Strings, punctuation: bool = False) -> Tokens:
    """The tokens of `texts`; with `punctuation`, each punctuation mark is a token too."""
    # Room for a token per byte costs nothing: pages that are never written to are never given memory.
    records = np.empty(texts.offsets[-1] - texts.offsets[0], TOKEN)
    offsets = np.zeros(len(texts) + 1, np.int64)
    _scan_all(texts.utf8, texts.offsets, characters(), punctuation, records, offsets)
    return Tokens(texts, records[: offsets[-1]], offsets)


def hash_words(words: Iterable[str] | Strings) -> np.ndarray:
    """int64: the hash of each string taken whole, which for a word is its token's hash."""
    strings = words if isinstance(words, Strings) else Strings.of(words)
    hashes = np.empty(len(strings), np.int64)
    _hash_all(strings.utf8, strings.offsets, characters(), hashes)
    return hashes


def split_words(texts: Iterable[str]) -> list[list[str]]:
    """Each text's folded words. For short strings such as terms and names; long work stays in `Tokens`."""
    tokens = tokenise(Strings.of(texts))
    numbers, firsts = tokens.distinct()
    words = np.array([fold(word) for word in tokens.spellings(firsts)], object)[numbers].tolist()
    bounds = tokens.offsets.tolist()
    return [words[bounds[text] : bounds[text + 1]] for text in range(len(bounds) - 1)]
