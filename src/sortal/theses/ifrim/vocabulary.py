"""The latent model's features: stems of content words, perhaps with their part of speech, and a thesaurus's phrases."""

from functools import lru_cache

import numpy as np
import scipy.sparse as sp

from sortal.matrices import heaviest, one_hot, places_in, shares, used_columns
from sortal.text.index import entries_of
from sortal.text.languages import function_words
from sortal.text.strings import Strings
from sortal.text.tagger import PARTS_OF_SPEECH, parts_in, tagged_tokens, with_part
from sortal.text.terms import Phrasebook, renumbered
from sortal.text.tokens import hash_words, tokenise
from sortal.thesaurus import Thesaurus


@lru_cache(maxsize=2)
def _known_words(thesaurus: Thesaurus | None, language: str) -> np.ndarray:
    """ENTRY for each word and inflection in a thesaurus, so that a stem also matches forms that training never saw."""
    book = Phrasebook.of(thesaurus, language)
    words = [] if thesaurus is None else [*thesaurus.terms, *thesaurus.inflections()[0], *book.words]
    words = [word for word in words if " " not in word and not word.isupper() and word not in function_words(language)]
    return entries_of(hash_words(words), -1, book.bases(words))


def _feature_keys(bases: np.ndarray, parts: np.ndarray | int) -> np.ndarray:
    return bases.astype(np.int64) * len(PARTS_OF_SPEECH) + parts


class Vocabulary:
    """Every candidate feature of some texts. `counts` is float32 (n_texts, n_candidates)."""

    def __init__(self, texts: Strings, thesaurus: Thesaurus | None, language: str, tagged: bool = False) -> None:
        self.thesaurus, self.language, self.tagged = thesaurus, language, tagged
        found = Phrasebook.of(thesaurus, language).collect(tagged_tokens(texts) if tagged else tokenise(texts))
        self._terms, n_words = found.terms, len(found.word_entries)
        words, grammar = found.terms[:n_words], function_words(language)
        self._words = entries_of(hash_words(words), -1, found.word_entries["base"])
        self._parts = np.zeros(len(found.terms), np.int64)
        if tagged:
            self._parts[:n_words] = parts_in(found.word_entries["key"], self._words["key"])
        self._is_content = np.array([_is_content(word) and word not in grammar for word in words], bool)
        keys = _feature_keys(self._words["base"], self._parts[:n_words])
        self._keys = np.unique(keys[self._is_content])  # phrases and acronyms are numbered after these
        stems = np.where(self._is_content, places_in(self._keys, keys), -1)
        columns = np.append(stems, len(self._keys) + np.arange(len(found.listed)))
        counts, grouping = found.counts(), one_hot(columns, len(self._keys) + len(found.listed))
        self.counts = counts @ grouping
        self._forms = shares(sp.csr_array(grouping.T * counts.sum(axis=0)))  # (n_candidates, n_terms)
        self._commonest = heaviest(self._forms)[0]

    def spellings(self, features: np.ndarray) -> list[str]:
        """Each feature's commonest form."""
        return [self._terms[place] for place in self._commonest[features]]

    def names(self, features: np.ndarray) -> list[str]:
        """The spellings with their parts of speech, such as "trade/v"."""
        parts = [PARTS_OF_SPEECH[part] for part in self._parts[self._commonest[features]]]
        return [f"{word}/{part}" if part else word for word, part in zip(self.spellings(features), parts, strict=True)]

    def senses(self, features: np.ndarray) -> sp.csr_array:
        """(n_features, n_concepts): the shares of the senses of each feature's forms; an empty row if it has none."""
        if self.thesaurus is None:
            return sp.csr_array((len(features), 0), dtype=np.float32)
        forms, used = used_columns(self._forms[features])
        terms, parts = [self._terms[at] for at in used], [PARTS_OF_SPEECH[part] for part in self._parts[used]]
        return shares(forms @ self.thesaurus.sense_weights(terms, parts))

    def entries(self, features: np.ndarray) -> np.ndarray:
        """ENTRY: the index that finds `features` in new texts, numbered as they are given."""
        numbers = np.full(self.counts.shape[1] + 1, -1)
        numbers[features] = np.arange(len(features))
        listed = features[features >= len(self._keys)]
        places = dict(zip(self.spellings(listed), numbers[listed].tolist(), strict=True))
        book = Phrasebook(places, self.language, self.thesaurus.irregular if self.thesaurus else None, places)
        # A function word gets an entry too, or it would be taken for a feature that it begins with.
        others = [*sorted(function_words(self.language)), *book.words]
        words = np.concatenate([self._words[self._is_content], _known_words(self.thesaurus, self.language)])
        stems = self._keys[features[features < len(self._keys)]] // len(PARTS_OF_SPEECH)
        words = words[np.isin(words["base"], np.append(stems, book.bases(book.words)))]
        entries = []
        for part in range(len(PARTS_OF_SPEECH) if self.tagged else 1):
            terms = numbers[places_in(self._keys, _feature_keys(words["base"], part))]
            entries.append(entries_of(with_part(words["key"], part), terms, words["base"]))
            entries.append(entries_of(with_part(hash_words(others), part), -1, book.bases(others)))
        entries.append(renumbered(book.entries, np.array([places[term] for term in book.terms], np.int64)))
        return np.concatenate(entries)


def _is_content(word: str) -> bool:
    """Whether a token is a word, and not a number, a symbol or one Latin letter."""
    return word[:1].isalpha() and (len(word) > 1 or not word.isascii())
