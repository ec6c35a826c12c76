"""Signatures and disclaimers: endings that many different texts share word for word."""

import numpy as np

from sortal.text.tokens import Tokens, number_distinct

_SHORTEST, _LONGEST = 4, 120  # words
_FEWEST_TEXTS, _SMALLEST_SHARE = 3, 0.005
_MIX = 0x2545F4914F6CDD1D


def in_boilerplate(tokens: Tokens) -> np.ndarray:
    """bool (n_tokens,). The texts must be distinct, or a text that comes often is all boilerplate."""
    starts, ends = tokens.offsets[:-1], tokens.offsets[1:]
    least = max(_FEWEST_TEXTS, _SMALLEST_SHARE * len(starts))
    shared, texts, keys = np.zeros(len(starts), np.int64), np.arange(len(starts)), np.zeros(len(starts), np.int64)
    for length in range(1, _LONGEST):
        longer = ends[texts] - length > starts[texts]
        texts, keys = texts[longer], keys[longer] * _MIX + tokens.hashes[ends[texts[longer]] - length]
        endings, _ = number_distinct(keys)
        common = np.bincount(endings)[endings] >= least
        texts, keys = texts[common], keys[common]
        if not len(texts):
            break
        shared[texts] = length
    shared[shared < _SHORTEST] = 0
    return np.arange(len(tokens)) >= np.repeat(ends - shared, np.diff(tokens.offsets))
