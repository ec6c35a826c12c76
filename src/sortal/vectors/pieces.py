"""Splitting a mean-pooled vector among the words of its text."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sortal.text.characters import APOSTROPHE, KIND_COLUMN, MARK, SPACE, TABLE_SIZE, WORD, characters
from sortal.text.strings import offsets_of
from sortal.vectors.quantising import round_rows


class Shares(NamedTuple):
    """Text i owns `offsets[i]:offsets[i + 1]` of the rest. Starts and ends are bytes of that text's UTF-8."""

    offsets: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    shares: np.ndarray


class Pieces:
    """Texts as an encoder read them. `vectors` is float32 (n_texts, width), in unit rows."""

    def __init__(self, texts: Sequence[str], vectors: np.ndarray, words: Sequence[bytes]) -> None:
        self.vectors, self._texts, self._words = vectors, texts, words

    def shares(self, directions: np.ndarray) -> Shares:
        """Each word's part of `vectors[i] @ directions[i]`. A text's parts sum to that.

        What belongs to no word, such as the start mark and the prefix, is spread evenly. A text that has no words, or
        whose encoder cannot be split, is one span.
        """
        directions = np.asarray(directions, np.float32)
        totals = np.einsum("tw,tw->t", self.vectors, directions)
        record = word_type(self.vectors.shape[1])
        offsets = offsets_of([len(words) // record.itemsize or 1 for words in self._words])
        starts, ends = np.zeros((2, offsets[-1]), np.int64)
        shares = np.zeros(offsets[-1], np.float32)
        for text, packed, direction, (first, stop) in zip(
            self._texts, self._words, directions, pairwise(offsets.tolist()), strict=True
        ):
            if packed:
                words = np.frombuffer(packed, record)
                starts[first:stop], ends[first:stop] = words["start"], words["end"]
                shares[first:stop] = (
                    np.einsum("nw,w->n", words["levels"].astype(np.float32), direction) * words["scale"]
                )
            else:
                ends[first] = len(text.encode())
        counts = np.diff(offsets)
        shares += np.repeat((totals - np.add.reduceat(shares, offsets[:-1])) / counts, counts)
        return Shares(offsets, starts, ends, shares)


@cache
def word_type(width: int) -> np.dtype:
    """A word's bytes in its text, and its part of the text's vector in 8 bits."""
    return np.dtype([("start", np.int32), ("end", np.int32), ("scale", np.float32), ("levels", np.int8, width)])


def word_records(texts: Sequence[str], spans: np.ndarray, states: np.ndarray) -> list[bytes]:
    """Each text's words, as `word_type`. A word is the pieces that fall in one run of letters and digits.

    spans : int (n_texts, n_pieces, 2), each piece's characters in its text; empty for a piece that is not of the text
    states : float32 (n_texts, n_pieces, width)
    """
    codes = np.frombuffer("\n".join([*texts, ""]).encode("utf-32-le"), np.uint32)
    origins = offsets_of([len(text) + 1 for text in texts])[:-1]
    kinds = characters()[np.minimum(codes, TABLE_SIZE - 1), KIND_COLUMN]
    blank = (kinds == SPACE) & (codes < TABLE_SIZE)
    word_starts, word_ends = _words_around(kinds)

    # Some tokenizers count the space before a word as part of it, and some give a space a piece of its own.
    solid = np.append(np.flatnonzero(~blank), len(codes))
    first, stop = np.searchsorted(solid, (spans + origins[:, None, None]).reshape(-1, 2).T)
    chosen = np.flatnonzero(first < stop)
    if not len(chosen):
        return [b""] * len(texts)
    starts, ends = word_starts[solid[first[chosen]]], word_ends[solid[stop[chosen] - 1]]
    leaders = np.flatnonzero(np.append(True, starts[1:] >= ends[:-1]))
    owners = chosen[leaders] // states.shape[1]

    byte_at = offsets_of(1 + np.searchsorted([0x80, 0x800, 0x10000], codes, side="right"))
    words = np.empty(len(leaders), word_type(states.shape[2]))
    words["start"] = byte_at[starts[leaders]] - byte_at[origins[owners]]
    words["end"] = byte_at[np.maximum.reduceat(ends, leaders)] - byte_at[origins[owners]]
    words["levels"], scales = round_rows(np.add.reduceat(states.reshape(-1, states.shape[2])[chosen], leaders))
    words["scale"] = scales / np.maximum(np.linalg.norm(states.sum(1), axis=1), 1e-12)[owners]
    return [words[a:b].tobytes() for a, b in pairwise(np.searchsorted(owners, np.arange(len(texts) + 1)).tolist())]


def _words_around(kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each character, where its word starts and ends. A sign, or a letter of an unspaced script, stands alone."""
    inside = kinds & (WORD | MARK) > 0
    inside[1:-1] |= (kinds[1:-1] & APOSTROPHE > 0) & inside[:-2] & inside[2:]
    begins = np.append(True, ~(inside[1:] & inside[:-1]) & ((kinds[1:] != MARK) | (kinds[:-1] == SPACE)))
    bounds, numbers = np.append(np.flatnonzero(begins), len(kinds)), np.cumsum(begins)
    return bounds[numbers - 1], bounds[numbers]
