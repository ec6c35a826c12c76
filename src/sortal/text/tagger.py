"""English part-of-speech tags from an averaged structured perceptron (Collins, 2002).

scripts/train_tagger.py makes the weights from the UD English Web Treebank, both as the treebank splits its words and
as the tokeniser does. A change to `features` or to the tokeniser's hashes needs new weights.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Protocol

import numpy as np

from sortal.errors import InputError
from sortal.kernels import kernel
from sortal.text.characters import characters
from sortal.text.strings import Strings
from sortal.text.tokens import PUNCTUATION, SEED, SENTENCE_START, Tokens, hash_span, home_slot, read_character, tokenise

TAGS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM",
    "VERB", "X",
)  # fmt: skip
PARTS_OF_SPEECH = (None, "n", "v", "a", "r")  # a thesaurus's
PART_OF_TAG = {"NOUN": 1, "PROPN": 1, "VERB": 2, "ADJ": 3, "ADV": 4}
_PARTS = np.array([PART_OF_TAG.get(tag, 0) for tag in TAGS], np.int8)
_PART_SALT = 0x0DA942042E4DD58B

WEIGHTS_FILE = Path(__file__).with_name("tagger.npz")
N_TAGS, BITS = len(TAGS), 19
# The weights have a row per hashed feature, then one per previous tag, and last one for the start of a text.
AFTER_TAG = 1 << BITS
N_ROWS = AFTER_TAG + N_TAGS + 1

_WORD, _SHAPE, _END_1, _END_2, _END_3, _END_4, _END_5, _START_1, _START_2, _START_3, _START_4, _NOTHING = range(12)
# A feature joins two traits, each of the word at some distance from the one being tagged.
_TEMPLATES = np.array(
    [(0, trait, 0, _NOTHING) for trait in range(_NOTHING + 1)]
    + [(distance, _WORD, 0, _NOTHING) for distance in (-2, -1, 1, 2)]
    + [(distance, trait, 0, _NOTHING) for distance in (-1, 1) for trait in (_END_2, _END_3)]
    + [(distance, trait, 0, trait) for distance in (-1, 1) for trait in (_WORD, _SHAPE)]
    + [(0, _WORD, 0, _SHAPE), (0, _END_2, 0, _SHAPE), (-1, _WORD, 0, _END_2), (-1, _SHAPE, 1, _SHAPE)]
)
_REACH = 2
BEAM = 40  # a tag this far behind the best is followed no further
_LOWEST = -(1 << 30)


class Tagger(Protocol):
    def __call__(self, words: Sequence[str], /) -> Sequence[str]:
        """One universal part-of-speech tag per word of a sentence."""


@kernel(_nrt=False)
def _describe(utf8: np.ndarray, start: int, end: int, table: np.ndarray, traits: np.ndarray) -> None:
    hashed, shape, last, letters, at = SEED, 1, 0, 0, start
    while at < end:
        kind, factor, addend, size = read_character(utf8, at, end, table)
        hashed, at = hashed * factor + addend, at + size
        if kind != last:
            shape, last = shape * 2053 + kind, kind
        if letters < 4:
            traits[_START_1 + letters] = hashed
        letters += 1
    traits[_WORD], traits[_SHAPE] = hashed, shape
    for length in range(1, min(5, end - start) + 1):
        traits[_END_1 + length - 1] = hash_span(utf8, end - length, end, table)


@kernel
def features(utf8: np.ndarray, starts: np.ndarray, ends: np.ndarray, table: np.ndarray) -> np.ndarray:
    """int32 (n_words, n_templates): the rows of weights that apply to each word of one text."""
    traits = np.zeros((len(starts) + 2 * _REACH, _NOTHING + 1), np.int64)
    rows = np.empty((len(starts), len(_TEMPLATES)), np.int32)
    for word in range(len(starts)):
        _describe(utf8, starts[word], ends[word], table, traits[word + _REACH])
    for word in range(len(starts)):
        for template in range(len(_TEMPLATES)):
            first = traits[word + _REACH + _TEMPLATES[template, 0], _TEMPLATES[template, 1]]
            second = traits[word + _REACH + _TEMPLATES[template, 2], _TEMPLATES[template, 3]]
            rows[word, template] = home_slot(((first + template) * SEED ^ first >> 29) * SEED + second, BITS)
    return rows


@kernel(_nrt=False)
def best_path(rows: np.ndarray, weights: np.ndarray, scores: np.ndarray, tags: np.ndarray) -> None:
    """Write the best sequence into `tags` (Viterbi).

    rows : from `features`
    weights : (N_ROWS, N_TAGS)
    scores : int32 (n_words + 1, N_TAGS), a head start for each tag; overwritten
    """
    arrivals = scores[len(rows)]
    for word in range(len(rows)):
        score, own = scores[word], rows[word]
        for at in range(0, len(_TEMPLATES), 4):  # four rows a step is twice as fast as one
            a, b = weights[np.uint32(own[at])], weights[np.uint32(own[at + 1])]
            c, d = weights[np.uint32(own[at + 2])], weights[np.uint32(own[at + 3])]
            for tag in range(N_TAGS):
                score[tag] += a[tag] + b[tag] + c[tag] + d[tag]
        for tag in range(N_TAGS):
            arrivals[tag] = _LOWEST if word else weights[N_ROWS - 1, tag]
        for before in range(N_TAGS if word else 0):
            so_far = scores[word - 1, before]
            if so_far > -BEAM:
                for tag in range(N_TAGS):
                    arrivals[tag] = max(arrivals[tag], so_far + weights[AFTER_TAG + before, tag])
        top = _LOWEST
        for tag in range(N_TAGS):
            top = max(top, score[tag] + arrivals[tag])
        for tag in range(N_TAGS):
            score[tag] += arrivals[tag] - top
    for word in range(len(rows) - 1, -1, -1):
        best = _LOWEST
        for tag in range(N_TAGS):
            total = scores[word, tag] + 0  # as int64
            if word + 1 < len(rows):
                total += weights[AFTER_TAG + tag, tags[word + 1]]
            if total > best:
                best, tags[word] = total, tag


@kernel
def _tag_texts(
    utf8: np.ndarray, starts: np.ndarray, ends: np.ndarray, bounds: np.ndarray, table: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    tags = np.zeros(len(starts), np.uint8)
    for text in range(len(bounds) - 1):
        first, stop = bounds[text], bounds[text + 1]
        rows = features(utf8, starts[first:stop], ends[first:stop], table)
        best_path(rows, weights, np.zeros((stop - first + 1, N_TAGS), np.int32), tags[first:stop])
    return tags


@kernel
def _tag_joined(joined: bytes, table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`_tag_texts` for one text whose words have a zero byte between them."""
    utf8, count = np.frombuffer(joined, np.uint8), 1
    starts, ends, bounds = np.zeros(len(utf8) + 1, np.int64), np.empty(len(utf8) + 1, np.int64), np.zeros(2, np.int64)
    for at in range(len(utf8)):
        if not utf8[at]:
            ends[count - 1], starts[count], count = at, at + 1, count + 1
    ends[count - 1], bounds[1] = len(utf8), count
    return _tag_texts(utf8, starts[:count], ends[:count], bounds, table, weights)


@cache
def _weights() -> np.ndarray:
    with np.load(WEIGHTS_FILE) as stored:
        return stored["weights"]


def tag(words: Sequence[str]) -> list[str]:
    """The universal part-of-speech tag of each word of an English sentence.

    >>> tag(["They", "desert", "us"])
    ['PRON', 'VERB', 'PRON']
    """
    if isinstance(words, str):
        raise InputError(f"Expected a list of words, but got one string. Split it: {words[:30].split()}.")
    try:
        joined = "\0".join(words)
    except TypeError:
        raise InputError(f"Expected a list of words, each a string, but got {str(words)[:50]}.") from None
    if joined.count("\0") != len(words) - 1:
        return tag([word.replace("\0", " ") for word in words]) if len(words) else []
    # A sentence takes microseconds, so what Python does around the kernel counts.
    return [TAGS[tag] for tag in _tag_joined(joined.encode("utf-8", "replace"), characters(), _weights()).tobytes()]


def tag_tokens(tokens: Tokens, tagger: Tagger | None = None) -> np.ndarray:
    """uint8 (n_tokens,): each token's place in `TAGS`. `tokens` come from `tokenise(..., punctuation=True)`.

    Another `tagger` is given one sentence at a time. A tag of its that is not in `TAGS` becomes X.
    """
    if tagger is None:
        starts = tokens.records["start"].copy()
        ends = starts + tokens.records["size"]
        return _tag_texts(tokens.texts.utf8, starts, ends, tokens.offsets, characters(), _weights())
    words, places = tokens.spellings(), {tag: place for place, tag in enumerate(TAGS)}
    tags = np.empty(len(words), np.uint8)
    for start, stop in pairwise(np.union1d(tokens.offsets, np.flatnonzero(tokens.flags & SENTENCE_START)).tolist()):
        given = tagger(words[start:stop])
        if len(given) != stop - start or not all(isinstance(tag, str) for tag in given):
            raise InputError(
                f"For {stop - start} words the tagger gave {str(given)[:50]}. It must give a tag per word."
            )
        tags[start:stop] = [places.get(tag, places["X"]) for tag in given]
    return tags


def words_and_parts(texts: Strings, tagger: Tagger | None = None) -> tuple[Tokens, np.ndarray]:
    """What `tokenise(texts)` gives, and each token's place in `PARTS_OF_SPEECH`."""
    tokens = tokenise(texts, punctuation=True)
    kept = np.flatnonzero(tokens.flags & PUNCTUATION == 0)
    words = Tokens(texts, tokens.records.take(kept), kept.searchsorted(tokens.offsets))
    return words, _PARTS[tag_tokens(tokens, tagger)[kept]]


def with_part(hashes: np.ndarray, parts: np.ndarray | int) -> np.ndarray:
    """The key of a word as one of `PARTS_OF_SPEECH`. A word that is none of the four keeps its hash."""
    return hashes + np.multiply(parts, _PART_SALT, dtype=np.int64)


def parts_in(keys: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """The inverse of `with_part`."""
    return (keys - hashes) // _PART_SALT


def tagged_tokens(texts: Strings) -> Tokens:
    """What `tokenise(texts)` gives, with each token's hash keyed by its part of speech."""
    tokens, parts = words_and_parts(texts)
    tokens.hashes[:] = with_part(tokens.hashes, parts)
    return tokens
