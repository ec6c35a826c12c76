"""From terms as strings to index entries, and from texts to the terms that they hold.

A term is a folded word, a phrase of such words joined by spaces, or an acronym in capitals.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sortal.text.characters import fold
from sortal.text.index import ACRONYM_SALT, Occurrences, TermIndex, entries_of, phrase_key
from sortal.text.languages import function_words, stem_words
from sortal.text.strings import offsets_of
from sortal.text.tokens import Tokens, hash_words, number_distinct


class Collected(NamedTuple):
    """The terms of some texts. `occurrences` numbers them as `terms` does: words, then phrases and acronyms."""

    terms: list[str]
    occurrences: Occurrences
    words: np.ndarray  # int32 (n_tokens,): each token's word, as a place in `terms`
    word_entries: np.ndarray  # ENTRY (n_words,)
    listed: np.ndarray  # for each term after the words, its place in `Phrasebook.terms`

    def counts(self) -> Any:
        return self.occurrences.counts(len(self.terms))


class Phrasebook:
    """The phrases and acronyms among `terms`, ready to be matched. `entries` numbers them as `self.terms` does.

    English idioms that open with a function word ("a few", "in time") mostly match by chance, so they are left out
    unless they are among the user's `own` terms.
    """

    def __init__(
        self, terms: Iterable[str], language: str, irregular: Mapping[str, str] | None = None, own: Container[str] = ()
    ) -> None:
        self.language, self._irregular = language, irregular or {}
        skipped = function_words(language) if language == "en" else frozenset()
        terms = [term for term in terms if " " in term or term.isupper()]
        acronyms = [term for term in terms if " " not in term]
        phrases = [term for term in terms if " " in term and (term in own or not _is_idiom(term.split(" "), skipped))]
        self.terms = phrases + acronyms

        spellings = " ".join(phrases).split()
        numbers, firsts = number_distinct(hash_words(spellings))
        self.words = [fold(spellings[first]) for first in firsts.tolist()]
        lengths = np.array([phrase.count(" ") + 1 for phrase in phrases], np.int64)
        self.entries = np.concatenate(
            [
                _phrase_entries(self.bases(self.words)[numbers].astype(np.int64), lengths),
                entries_of(hash_words(acronyms) ^ ACRONYM_SALT, np.arange(len(phrases), len(self.terms))),
            ]
        )

    @staticmethod
    @lru_cache(maxsize=4)
    def of(thesaurus: Any, language: str) -> "Phrasebook":
        """The phrasebook of a `Thesaurus`; an empty one for None."""
        if thesaurus is None:
            return Phrasebook([], language)
        return Phrasebook(thesaurus.terms, language, thesaurus.irregular, thesaurus.own_terms)

    def bases(self, words: Sequence[str]) -> np.ndarray:
        """int32: a hash that the inflections of a word share."""
        stems = stem_words([self._irregular.get(word, word) for word in words], self.language)
        return (hash_words(stems) >> 32).astype(np.int32)

    def collect(self, tokens: Tokens) -> Collected:
        """Every word of `tokens`, and the phrases and acronyms that they hold. A phrase counts, and so do its words."""
        numbers, firsts = tokens.distinct()
        words = [fold(spelling) for spelling in tokens.spellings(firsts)]
        word_entries = entries_of(tokens.hashes[firsts], np.arange(len(words)), self.bases(words))
        found, offsets = TermIndex.of(
            np.concatenate([word_entries, renumbered(self.entries, len(words) + np.arange(len(self.terms)))])
        ).occurrences(tokens)
        is_listed = found["term"] >= len(words)
        listed, places = np.unique(found["term"][is_listed] - len(words), return_inverse=True)
        found["term"][is_listed] = len(words) + places
        terms = words + [self.terms[place] for place in listed.tolist()]
        return Collected(terms, Occurrences(found, offsets), numbers, word_entries, listed)


def renumbered(entries: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """`entries` with term i replaced by `numbers[i]`; -1 stays."""
    return entries_of(entries["key"], np.append(numbers, -1)[entries["term"]], entries["base"])


def _is_idiom(words: list[str], skipped: frozenset[str]) -> bool:
    # A single letter opens real terms: "t cell", "d day".
    return words[0] in skipped and len(words) <= 3 and (len(words[0]) > 1 or words[0] in "ai")


def _phrase_entries(bases: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """An entry for each phrase and for each beginning of one. `bases` holds all their words, phrase after phrase."""
    starts, phrases = offsets_of(lengths)[:-1], np.arange(len(lengths))
    keys, levels = bases[starts], [entries_of(np.zeros(0, np.int64), -1)]
    for length in range(2, lengths.max(initial=0) + 1):
        keys = phrase_key.py_func(keys, bases[starts[phrases] + length - 1])
        ends = lengths[phrases] == length
        numbers, firsts = number_distinct(keys)
        level = entries_of(keys[firsts], -1)
        level["term"][numbers[ends][::-1]] = phrases[ends][::-1]  # of two phrases with the same stems, the first
        level["base"][numbers[~ends]] = 1
        levels.append(level)
        keys, phrases = keys[~ends], phrases[~ends]
    return np.concatenate(levels)
