"""Cutting texts into clauses, so that a second topic or a second feeling is not drowned by the first."""

import re
from typing import NamedTuple

import numpy as np

from sortal.text.strings import Strings, offsets_of, owners_of

_MOST_CLAUSES, _MOST_CHARACTERS = 12, 4_000
_CONTRASTS = "but|however|although|though|whereas|except|yet|mais|aber|pero|ma|mas|maar|но"
# A comma or an "and" also joins the items of a list, so it parts only stretches of two words or more.
_JOINT = re.compile(
    rf"(?i)(?P<firm>(?:\s*[.!?;]+\s+|\s*[\n。！？；，]\s*|,?\s+(?=(?:{_CONTRASTS})\b,?\s))(?:(?:{_CONTRASTS}|and)\b,?\s+)?)"
    r"|\s*,\s+(?:and\s+)?|\s+(?:and|&|-|–|—)\s+"
)
_LETTER = re.compile(r"[^\W\d_]")


class Passages(NamedTuple):
    """Text i owns `strings[offsets[i]:offsets[i + 1]]`: first itself, then its clauses if it has several."""

    strings: Strings
    offsets: np.ndarray
    starts: np.ndarray  # where each passage begins in its text, in characters

    @classmethod
    def whole(cls, texts: Strings) -> "Passages":
        return cls(texts, np.arange(len(texts) + 1), np.zeros(len(texts), np.int64))

    @classmethod
    def of(cls, texts: Strings) -> "Passages":
        listed = texts.tolist()
        spans = [[(0, len(text)), *_clauses(text)] for text in listed]
        strings = Strings.of(text[start:end] for text, own in zip(listed, spans, strict=True) for start, end in own)
        starts = np.array([start for own in spans for start, _ in own], np.int64)
        return cls(strings, offsets_of(list(map(len, spans))), starts)

    @property
    def owners(self) -> np.ndarray:
        return owners_of(self.offsets)

    @property
    def is_clause(self) -> np.ndarray:
        """Whether each passage is among the finest of its text. A text with one clause is that clause."""
        finest = np.ones(len(self.strings), bool)
        finest[self.offsets[:-1]] = np.diff(self.offsets) == 1
        return finest

    def highest(self, values: np.ndarray) -> np.ndarray:
        """For each text, the highest of its passages' values."""
        return values if len(values) == len(self.offsets) - 1 else np.maximum.reduceat(values, self.offsets[:-1])


def _clauses(text: str) -> list[tuple[int, int]]:
    """Spans of characters; none for a text of one clause. A long text's clauses are joined into longer runs."""
    joints = list(_JOINT.finditer(text, 0, _MOST_CHARACTERS))
    spans, start = [], 0
    for joint, end in zip(joints, [*(joint.start() for joint in joints[1:]), len(text)], strict=False):
        before, after = text[start : joint.start()], text[joint.end() : end]
        is_aside = joint["firm"] and joint[0].startswith(",") and joint[0].rstrip().endswith(",")  # ", however,"
        if _LETTER.search(before) and not is_aside and (joint["firm"] or (" " in before and " " in after)):
            spans.append((start, joint.start()))
            start = joint.end()
    if _LETTER.search(text, start):
        spans.append((start, len(text)))
    run = -(-len(spans) // _MOST_CLAUSES) or 1
    spans = [(spans[at][0], spans[min(at + run, len(spans)) - 1][1]) for at in range(0, len(spans), run)]
    return spans if len(spans) > 1 else []
