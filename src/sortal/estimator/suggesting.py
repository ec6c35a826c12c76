"""Choosing the texts whose labels would help most.

Doubt alone picks oddities, and several of a kind. So a text is worth the doubt among its neighbours, which its label
would settle too, and each pick makes its neighbours worth less. No category is favoured: labels also teach the
classifier how common each is, so picks that are spread evenly over categories of unequal size mislead it.
"""

from itertools import zip_longest
from numbers import Integral
from typing import Any

import numpy as np
import scipy.sparse as sp

from sortal.errors import InputError
from sortal.inference import Model
from sortal.inference.review import MESSAGES
from sortal.inference.scoring import EMPTY, NO_KNOWN_WORDS, NON_ANSWER
from sortal.matrices import unit
from sortal.neighbours import nearest
from sortal.text.copies import copy_groups
from sortal.text.strings import Strings
from sortal.text.tokens import hash_words, tokenise
from sortal.vectors.static import StaticVectors

_BLOCK = 4_000  # texts are compared within blocks, so the work grows linearly
_CANDIDATES_PER_PICK, _SHORTLIST_PER_PICK, _NEIGHBOURS = 10, 4, 20
_LEAST_DOUBT = 0.3  # with few labels, a sure guess is often wrong too
_LONGEST_TEXT, _OPENING = 20_000, 1_000
_SILENT, _UNKNOWN = (MESSAGES[EMPTY], MESSAGES[NON_ANSWER]), MESSAGES[NO_KNOWN_WORDS]


def suggest(model: Model, texts: Strings, n: int, labelled_hashes: Any = (), n_jobs: int | None = None) -> list[int]:
    """Up to `n` places in `texts`, best first. Texts with one of `labelled_hashes`, and their copies, are left out."""
    if not isinstance(n, Integral) or n < 0:
        raise InputError(f"Cannot suggest {n!r} texts. Give a whole number from 0.")
    groups = copy_groups(tokenise(texts.take(np.arange(len(texts)), _LONGEST_TEXT)))
    rows = np.unique(groups, return_index=True)[1]
    rows = np.delete(rows, groups[np.isin(hash_words(texts), labelled_hashes)])
    rows = rows[: max(_BLOCK, _CANDIDATES_PER_PICK * n)]
    reviews = np.array(model.answer(texts.take(rows, _LONGEST_TEXT), n_jobs=n_jobs).review.tolist(), object)
    readable = rows[~np.isin(reviews, [*_SILENT, _UNKNOWN])]
    blocks = np.array_split(readable, -(-len(readable) // _BLOCK)) if len(readable) else []
    picks = [block[_picks(model, texts.take(block, _LONGEST_TEXT), -(-n // len(blocks)), n_jobs)] for block in blocks]
    in_turn = [int(row) for turn in zip_longest(*picks) for row in turn if row is not None]
    return (in_turn + rows[reviews == _UNKNOWN].tolist())[:n]


def doubtful(model: Model, texts: Strings, n: int, n_jobs: int | None = None) -> list[int]:
    """The places of up to `n` texts that are likeliest to be sorted wrongly, and unlike each other."""
    texts = texts.take(np.arange(len(texts)), _LONGEST_TEXT)
    doubts, picks = _doubt(model.probabilities(texts, n_jobs), model.multi_label), []
    shortlist = np.argsort(-doubts, kind="stable")[: _SHORTLIST_PER_PICK * n]
    n_blocks = -(-len(shortlist) // _BLOCK)
    for start in range(n_blocks):
        block = shortlist[start::n_blocks]
        worth, meanings = doubts[block] + 1e-9, _meanings(model, texts.take(block), n_jobs)
        for _ in range(min(len(block), len(range(start, n, n_blocks)))):
            picks.append(int(block[pick := worth.argmax()]))
            worth *= 1 - 0.99 * (meanings @ meanings[pick]).clip(0, 1) ** 2
            worth[pick] = -1
    return picks


def _picks(model: Model, texts: Strings, count: int, n_jobs: int | None) -> np.ndarray:
    probabilities = model.probabilities(texts, n_jobs)
    doubt = _doubt(probabilities, model.multi_label)
    points = np.hstack([_meanings(model, texts, n_jobs), 0.5 * unit(np.sqrt(probabilities, dtype=np.float32))])
    settles = _settling(unit(points))
    need = doubt + _LEAST_DOUBT
    appeal = need.copy()
    picks = np.zeros(min(count, len(texts)), int)
    for turn in range(len(picks)):
        worth = appeal * (settles @ need)
        worth[picks[:turn]] = -1
        picks[turn] = pick = worth.argmax()
        own = slice(*settles.indptr[pick : pick + 2])
        need[settles.indices[own]] *= (1 - settles.data[own]) ** 2
    return picks


def _meanings(model: Model, texts: Strings, n_jobs: int | None) -> np.ndarray:
    if model.encoder:
        vectors = model.encoder.encoder.encode(model.encoder.signatures.removed_from(texts), n_jobs)
    else:
        vectors = unit(StaticVectors.open().embed(texts.take(np.arange(len(texts)), _OPENING).tolist()))
    return unit(vectors - vectors.mean(0))


def _doubt(probabilities: np.ndarray, multi_label: bool) -> np.ndarray:
    """From 0 to 1: how close the closest call is."""
    if multi_label:
        return 1 - np.abs(2 * probabilities - 1).min(1)
    second, best = np.partition(probabilities, -2, axis=1)[:, -2:].T
    return 1 - (best - second)


def _settling(points: np.ndarray) -> sp.csr_array:
    """Entry (i, j), from 0 to 1, is how far a label for i would settle j. It is 0 unless i is among j's nearest."""
    places, cosines = nearest(points, _NEIGHBOURS)
    # A text far from all others gains nothing from being like itself.
    places, cosines = np.c_[places, np.arange(len(points))], np.c_[cosines, cosines.max(1, initial=-1)]
    floor = cosines.min(1, keepdims=True)
    shares = np.sqrt((cosines - floor) / (1 - floor).clip(1e-3)).clip(0, 1)
    starts = places.shape[1] * np.arange(len(points) + 1)
    return sp.csc_array((shares.ravel(), places.ravel(), starts), (len(points), len(points))).tocsr()
