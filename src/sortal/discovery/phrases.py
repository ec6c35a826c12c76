"""The words and short phrases that texts use, and which of them could stand as a heading."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from sortal.text.characters import fold
from sortal.text.languages import function_words, stem_words
from sortal.text.strings import Strings, offsets_of
from sortal.text.tagger import TAGS, tag_tokens
from sortal.text.tokens import HAS_DIGIT, HAS_LETTER, UNSPACED, tokenise

_MOST_WORDS, _MOST_UNSPACED = 3, 4
_MOST_LETTERS = 32
_FRAGMENT = 0.75  # a phrase that is this often part of one longer phrase does not stand alone
_OFTEN = 0.2
_FEWEST_FOR_REPEATS = 100  # among fewer texts, even a phrase that occurs once may be the best name
_NOUNS = ("NOUN", "PROPN")

Stems = tuple[str, ...]


class _Word(NamedTuple):
    spelling: str
    stem: str
    tag: str  # "" in a language that has no tagger
    is_content: bool
    is_unspaced: bool


@dataclass(frozen=True)
class Phrases:
    """The words and phrases that recur, in any inflection."""

    stems: list[Stems]
    spellings: list[str]
    is_heading: np.ndarray
    presence: sp.csc_array  # float32 (n_texts, n_phrases), of ones

    @classmethod
    def of(cls, texts: Sequence[str], language: str) -> "Phrases":
        rows: list[set[Stems]] = [set() for _ in texts]
        headings: defaultdict[Stems, Counter[str]] = defaultdict(Counter)
        others: defaultdict[Stems, Counter[str]] = defaultdict(Counter)
        for owner, run in _runs(texts, language):
            for words, is_heading in _phrases(run):
                stems = tuple(word.stem for word in words)
                rows[owner].add(stems)
                (headings if is_heading else others)[stems][_spelling(words)] += 1

        counts = Counter(chain.from_iterable(rows))
        kept = sorted(stems for stems, count in counts.items() if count > 1 or len(texts) < _FEWEST_FOR_REPEATS)
        parts = ((part, stems) for stems in kept if len(stems) > 1 for part in (stems[1:], stems[:-1]))
        fragments = {part for part, whole in parts if counts[whole] >= max(_FRAGMENT * counts[part], 2)}
        standing = [stems not in fragments and 2 * headings[stems].total() > others[stems].total() for stems in kept]

        places = {stems: place for place, stems in enumerate(kept)}
        columns = [sorted(places[stems] for stems in row if stems in places) for row in rows]
        offsets = offsets_of(list(map(len, columns))).astype(np.int32)
        entries = np.ones(offsets[-1], np.float32), np.fromiter(chain.from_iterable(columns), np.int32), offsets
        spellings = [_commonest(headings[stems] or others[stems]) for stems in kept]
        return cls(
            kept, spellings, np.array(standing, bool), sp.csr_array(entries, shape=(len(rows), len(kept))).tocsc()
        )

    def overlaps(self, members: np.ndarray) -> np.ndarray:
        """(n_clusters, n_phrases): Dice's coefficient of a cluster's texts and a phrase's. 1 if they are the same."""
        shared = members @ self.presence
        return 2 * shared / (members.sum(1, keepdims=True) + self.presence.sum(0))

    def of_words(self, overlaps: np.ndarray, stems: Sequence[str]) -> np.ndarray:
        """The columns of `overlaps` for these words; zeros for one that the texts lack."""
        places = {each: place for place, each in enumerate(self.stems)}
        return np.pad(overlaps, ((0, 0), (0, 1)))[:, [places.get((stem,), -1) for stem in stems]]

    def typical(self, overlaps: np.ndarray, count: int) -> list[int]:
        """The headings that overlap most with one cluster; other words, if it has no heading."""
        scores = overlaps * self.is_heading if overlaps[self.is_heading].any() else overlaps
        return [place for place in np.argsort(-scores, kind="stable")[:count].tolist() if scores[place] > 0]

    def are_apart(self, first: int, second: int) -> bool:
        """Whether two phrases mostly occur in different texts, so that a name gains by having both."""
        one, other = self.presence[:, [first, second]].toarray().T
        return bool(one @ other <= _OFTEN * min(one.sum(), other.sum()))

    def distinct(self, places: Sequence[int]) -> list[int]:
        """`places`, less each phrase that shares a word with an earlier one."""
        kept: list[int] = []
        for place in places:
            if all({*self.stems[place]}.isdisjoint(self.stems[earlier]) for earlier in kept):
                kept.append(place)
        return kept


def content_stems(texts: Sequence[str], language: str) -> list[dict[str, str]]:
    """The stems of each text, less its function words, each with its spelling."""
    found: list[dict[str, str]] = [{} for _ in texts]
    for owner, run in _runs(texts, language):
        found[owner].update((word.stem, word.spelling) for word in run if word.is_content)
    return found


def _runs(texts: Sequence[str], language: str) -> Iterator[tuple[int, list[_Word]]]:
    """Each stretch of words between punctuation marks and numbers, with its text's place."""
    tokens = tokenise(Strings.of(texts), punctuation=True)
    spellings, flags, skipped = tokens.spellings(), tokens.flags.tolist(), function_words(language)
    folded = list(map(fold, spellings))
    stems = stem_words(folded, language)
    if language == "en" and sum(map(str.istitle, spellings)) > sum(map(str.islower, spellings)):
        spellings = [word.lower() if word.istitle() else word for word in spellings]  # titles, not proper names
    tags = [TAGS[tag] for tag in tag_tokens(tokens)] if language == "en" else [""] * len(flags)
    for owner, (start, stop) in enumerate(pairwise(tokens.offsets.tolist())):
        run: list[_Word] = []
        for at in range(start, stop):
            if flags[at] & (HAS_LETTER | UNSPACED) and not flags[at] & HAS_DIGIT:
                is_unspaced = bool(flags[at] & UNSPACED)
                is_content = folded[at] not in skipped and (is_unspaced or len(folded[at]) > 1)
                run.append(_Word(spellings[at], stems[at], tags[at], is_content, is_unspaced))
            elif spellings[at] != "-":
                yield owner, run
                run = []
        yield owner, run


def _phrases(run: list[_Word]) -> Iterator[tuple[list[_Word], bool]]:
    """Every content word, and every phrase that could be a heading, with whether it could."""
    for start, first in enumerate(run):
        if not first.is_content:
            continue
        for stop in range(start + 1, min(len(run), start + (_MOST_UNSPACED if first.is_unspaced else _MOST_WORDS)) + 1):
            words = run[start:stop]
            is_heading = words[-1].is_content and _is_heading(words)
            if is_heading or len(words) == 1:
                yield words, is_heading


def _is_heading(words: list[_Word]) -> bool:
    if sum(len(word.spelling) for word in words) > _MOST_LETTERS:
        return False
    if words[0].is_unspaced:
        return len(words) > 1
    if len({word.stem for word in words}) < len(words):
        return False
    if not words[0].tag:
        return True
    return words[-1].tag in _NOUNS and all(map(_is_modifier, words[:-1]))


def _is_modifier(word: _Word) -> bool:
    is_participle = word.tag == "VERB" and word.spelling.lower().endswith(("ing", "ed"))
    return word.is_content and (word.tag in (*_NOUNS, "ADJ") or is_participle)


def _spelling(words: list[_Word]) -> str:
    return ("" if all(word.is_unspaced for word in words) else " ").join(word.spelling for word in words)


def _commonest(spellings: Counter[str]) -> str:
    """The commonest inflection, or a common plural; with capitals only if it nearly always has them, as names do."""
    inflections = Counter(spelling.lower() for spelling in spellings.elements())
    commonest = min(inflections, key=lambda each: (-inflections[each], each))
    chosen = commonest + "s" if inflections[commonest + "s"] >= _OFTEN * inflections.total() else commonest
    if spellings[chosen] >= _OFTEN * inflections[chosen]:
        return chosen
    return max((each for each in spellings if each.lower() == chosen), key=lambda each: (spellings[each], each))
