"""The texts that themes are found in: distinct, bounded in number, and the same whatever the input's order."""

import heapq
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from math import isqrt

import numpy as np

from sortal.inference.review import NON_ANSWERS
from sortal.progress import track
from sortal.text.strings import Strings
from sortal.text.tokens import split_words

_MOST_TEXTS, _MOST_CHARACTERS = 3_000, 600_000
_LONGEST_BYTES = 1_000
_PART_BYTES = 4_000_000
_ADDRESS = re.compile(r"https?://\S*|www\.\S+|(?<!\S)\S*@\w\S*")


@dataclass(frozen=True)
class Sample:
    """Texts in a random but fixed order. Those that differ only in case, punctuation or numbers are one.

    A text that fills far more rows than most is repeated, at most so often that it can be a theme by itself.
    """

    texts: list[str]
    weights: np.ndarray  # how many of the input's rows each stands for
    distinct: int
    silent: int  # rows that are empty, or say no more than "n/a"

    @classmethod
    def of(cls, texts: Strings) -> "Sample":
        drawn = _draw(texts)
        groups: dict[tuple[str, ...], list[str]] = {}
        silent = 0.0
        for text, words in zip(drawn, split_words(map(without_addresses, drawn)), strict=True):
            wording = tuple(word for word in words if any(map(str.isalpha, word)))
            if not wording or " ".join(wording) in NON_ANSWERS:
                silent += drawn[text]
            else:
                groups.setdefault(wording, []).append(text)
        weights = {max(group, key=drawn.__getitem__): sum(map(drawn.__getitem__, group)) for group in groups.values()}
        kept = sorted(weights, key=lambda text: (_chance(text), text))
        rows = np.array([weights[text] for text in kept])
        repeats = (rows * len(rows) // max(rows.sum(), 1)).clip(1, isqrt(len(rows)) + 1).astype(int)
        places = np.repeat(np.arange(len(kept)), repeats)
        return cls([kept[place] for place in places], (rows / repeats)[places], len(kept), round(silent))


def without_addresses(text: str) -> str:
    """Links, e-mail addresses and @names say who wrote to whom, and would make themes of their own."""
    return _ADDRESS.sub(" ", text).strip()


def _draw(texts: Strings) -> dict[str, float]:
    """Distinct texts, each with the rows that it stands for: priority sampling (Duffield, Lund and Thorup, 2007).

    A text that fills many rows is sure to be drawn, and any set of texts has about the weight that it has in all.
    """
    copies: Counter[str] = Counter()
    parts = texts.parts(_PART_BYTES)
    for part in track(parts, "Sampling", len(parts)):
        copies.update(" ".join(text.split()) for text in part.take(np.arange(len(part)), _LONGEST_BYTES))
    ranked = heapq.nlargest(_MOST_TEXTS + 1, ((count / _chance(text), text) for text, count in copies.items()))
    kept = int(np.sum(np.cumsum([len(text) for _, text in ranked[:_MOST_TEXTS]]) <= _MOST_CHARACTERS))
    threshold = ranked[kept][0] if kept < len(ranked) else 0
    weights = {text: max(copies[text], threshold) for _, text in ranked[:kept]}
    scale = len(texts) / max(sum(weights.values()), 1)
    return {text: weight * scale for text, weight in weights.items()}


def _chance(text: str) -> float:
    return (zlib.crc32(text.encode()) + 1) / 2**32
