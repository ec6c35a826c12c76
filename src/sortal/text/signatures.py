"""Signatures and disclaimers: endings that many texts share word for word, after saying something of their own."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sortal.text import tokens as tk
from sortal.text.languages import function_words
from sortal.text.strings import Strings
from sortal.text.tokens import Tokens, hash_words, number_distinct, tokenise

_SHORTEST, _LONGEST = 4, 120  # words
_FEWEST_TEXTS, _SMALLEST_SHARE = 3, 0.005
_OWN_WORDS = 1.5  # with fewer before it on average, an ending is the message itself, under a number or a name
_TEMPLATED, _TITLE_WORDS = 0.8, 4  # where nearly every text has one of a few endings, a short opening is a title
_MIX = 0x2545F4914F6CDD1D


class Signatures(NamedTuple):
    """Hashes of the signatures, and of their shorter endings, by which a search knows to go on."""

    keys: np.ndarray = np.zeros(0, np.int64)
    endings: np.ndarray = np.zeros(0, np.int64)

    @classmethod
    def of(cls, tokens: Tokens, language: str) -> "Signatures":
        """The texts must be distinct, or a text that comes often is all signature."""
        least = max(_FEWEST_TEXTS, _SMALLEST_SHARE * len(tokens.texts))
        lengths, longest = np.zeros((2, len(tokens.texts)), np.int64)
        endings, begins = [np.zeros(0, np.int64)], _begins_sentence(tokens)
        for length, texts, keys, common in _endings(tokens):
            numbers, _ = number_distinct(keys)
            common &= np.bincount(numbers)[numbers] >= least
            whole = common & begins[tokens.offsets[texts + 1] - length]
            lengths[texts[whole]], longest[texts[whole]] = length, keys[whole]
            endings.append(np.unique(keys[common]))
        signed = np.flatnonzero(lengths >= _SHORTEST)
        if not len(signed):
            return cls()
        before = np.append(0, np.cumsum(_is_own_word(tokens, language)))
        own_words = before[tokens.offsets[signed + 1] - lengths[signed]] - before[tokens.offsets[signed]]
        keys, numbers, counts = np.unique(longest[signed], return_inverse=True, return_counts=True)
        is_template = len(keys) > 1 and len(signed) > _TEMPLATED * len(lengths)
        keys = keys[np.bincount(numbers, own_words) >= (_TITLE_WORDS if is_template else _OWN_WORDS) * counts]
        return cls(keys, np.concatenate(endings)) if len(keys) else cls()

    def starts(self, tokens: Tokens) -> np.ndarray:
        """For each text, the token at which its signature begins, or else its end."""
        starts, begins = tokens.offsets[1:].copy(), _begins_sentence(tokens)
        for length, texts, keys, known in _endings(tokens):
            known &= np.isin(keys, self.endings)
            signed = texts[np.isin(keys, self.keys) & begins[tokens.offsets[texts + 1] - length]]
            starts[signed] = tokens.offsets[signed + 1] - length
        return starts

    def removed_from(self, texts: Strings) -> list[str]:
        if not len(self.keys):
            return texts.tolist()
        tokens = tokenise(texts)
        starts, ends = self.starts(tokens), texts.offsets[1:].copy()
        signed = starts < tokens.offsets[1:]
        ends[signed] = tokens.records["start"][starts[signed]]
        return texts.spans(texts.offsets[:-1], ends)


def _endings(tokens: Tokens) -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
    """Each length, the texts that are longer, their endings' hashes, and a mask to clear for those to leave out."""
    starts, ends = tokens.offsets[:-1], tokens.offsets[1:]
    texts, keys, going = np.arange(len(starts)), np.zeros(len(starts), np.int64), np.ones(len(starts), bool)
    for length in range(1, _LONGEST):
        going &= ends[texts] - length > starts[texts]
        if not going.any():
            return
        texts = texts[going]
        keys, going = keys[going] * _MIX + tokens.hashes[ends[texts] - length], np.ones(len(texts), bool)
        yield length, texts, keys, going


def _begins_sentence(tokens: Tokens) -> np.ndarray:
    """Whether each token is a word that follows a full stop or a line break."""
    begins = np.append(tokens.flags & tk.SENTENCE_START > 0, False)
    begins[np.searchsorted(tokens.records["start"], np.flatnonzero(tokens.texts.utf8 == ord("\n")))] = True
    return begins[:-1] & (tokens.flags & (tk.SYMBOL | tk.UNSPACED) == 0)


def _is_own_word(tokens: Tokens, language: str) -> np.ndarray:
    """Words that are no numbers, names or function words, and that most other texts lack."""
    words, firsts = tokens.distinct()
    telling = (np.bincount(words) <= len(tokens.texts) / 2) & ~np.isin(
        tokens.hashes[firsts], hash_words(function_words(language))
    )
    is_name = tokens.flags & (tk.CAPITALISED | tk.SENTENCE_START) == tk.CAPITALISED
    return telling[words] & ~is_name & (tokens.flags & (tk.HAS_DIGIT | tk.SYMBOL) == 0)
