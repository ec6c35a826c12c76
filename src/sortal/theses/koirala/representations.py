"""Texts as counts of named features: words, stems, or concepts. Each distinct term is looked up once."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from sortal import senses
from sortal.matrices import one_hot, used_columns
from sortal.text.index import PHRASE, WORD, Occurrences
from sortal.text.languages import function_words, stem_words
from sortal.text.strings import Strings
from sortal.text.terms import Phrasebook
from sortal.text.tokens import Tokens, tokenise
from sortal.thesaurus import Thesaurus
from sortal.theses.koirala.hierarchy import Hierarchy

OF_WORDS = ("raw", "stems")
REPRESENTATIONS = (*OF_WORDS, "hypernyms", "combined", "union", "senses")


class Counted(NamedTuple):
    counts: csr_array  # (n_texts, n_features)
    names: list[str]
    lengths: np.ndarray  # (n_texts,): how many terms each text has, without function words and numbers

    def renamed(self, names: list[str]) -> "Counted":
        """Features that get the same name are added up."""
        places: dict[str, int] = {}
        columns = np.array([places.setdefault(name, len(places)) for name in names], np.int32)
        return Counted(self.counts @ one_hot(columns, len(places)), list(places), self.lengths)

    def only(self, columns: np.ndarray) -> "Counted":
        return Counted(self.counts[:, columns], [self.names[column] for column in columns.tolist()], self.lengths)

    def beside(self, other: "Counted") -> "Counted":
        return Counted(hstack([self.counts, other.counts], format="csr"), self.names + other.names, self.lengths)


@dataclass(frozen=True)
class WordCounter:
    """The representations that need no thesaurus."""

    representation: str
    language: str

    def count(self, texts: Strings) -> Counted:
        words = self._terms(tokenise(texts), Phrasebook([], self.language))
        return words if self.representation == "raw" else self._stemmed(words)

    def _terms(self, tokens: Tokens, phrasebook: Phrasebook) -> Counted:
        """The terms that have a letter and are no function word. A phrase takes the place of its words."""
        collected = phrasebook.collect(tokens)
        grammar = function_words(self.language)
        meaningful = np.array([term not in grammar and any(map(str.isalpha, term)) for term in collected.terms], bool)
        found, offsets = collected.occurrences
        phrases = found[found["kind"] == PHRASE]
        edges = np.zeros(len(tokens) + 1, np.int8)
        edges[phrases["token"]] += 1
        edges[phrases["token"] + phrases["length"]] -= 1
        covered = (found["kind"] == WORD) & edges.cumsum(dtype=np.int8).view(bool).take(found["token"])
        kept = np.flatnonzero(meaningful.take(found["term"]) & ~covered)
        offsets = kept.searchsorted(offsets)
        counts = Occurrences(found.take(kept), offsets).counts(len(collected.terms))
        return Counted(counts, collected.terms, np.diff(offsets))

    def _stemmed(self, terms: Counted) -> Counted:
        stems = stem_words(terms.names, "porter" if self.language == "en" else self.language)
        return terms.renamed([term if " " in term else stem for term, stem in zip(terms.names, stems, strict=True)])


@dataclass(frozen=True)
class ConceptCounter(WordCounter):
    """The representations that use a thesaurus. A `height` takes the place of the `depth`."""

    thesaurus: Thesaurus
    depth: int
    height: int | None

    def count(self, texts: Strings) -> Counted:
        if self.representation == "senses":
            return self._senses(texts)
        tokens = tokenise(texts)
        terms = self._terms(tokens, Phrasebook.of(self.thesaurus, self.language))
        if self.representation == "combined":
            terms = self._stemmed(terms)
        concepts, others = self._generalised(terms)
        if self.representation == "union":
            return self._stemmed(self._terms(tokens, Phrasebook([], self.language))).beside(concepts)
        return concepts.beside(terms.only(others))

    def _generalised(self, terms: Counted) -> tuple[Counted, np.ndarray]:
        """The hypernyms of each term's first sense, and which terms have none."""
        offsets, concepts, *_ = self.thesaurus.senses(terms.names)
        grammar = function_words(self.language)  # checked again, as a stem may be one: "ate" gives "at"
        known = [
            place
            for place in np.flatnonzero(np.diff(offsets)).tolist()
            if (term := terms.names[place]) not in grammar and not (len(term) == 1 and term.isascii())
        ]
        firsts, hierarchy = concepts[offsets[known]], Hierarchy.of(self.thesaurus)
        above = hierarchy.at_depth(firsts, self.depth) if self.height is None else hierarchy.within(firsts, self.height)
        others = np.ones(len(terms.names), bool)
        others[known] = np.diff(above.indptr) == 0
        return self._named(terms.counts[:, known] @ above, terms.lengths), np.flatnonzero(others)

    def _senses(self, texts: Strings) -> Counted:
        chosen = senses.Disambiguator(self.thesaurus).in_texts(texts)
        places = chosen.texts.astype(np.int32), chosen.concepts.astype(np.int32)
        counts = csr_array((np.ones(len(chosen.texts), np.float32), places), shape=(len(texts), len(self.thesaurus)))
        return self._named(counts, np.bincount(chosen.texts, minlength=len(texts)))

    def _named(self, counts: csr_array, lengths: np.ndarray) -> Counted:
        """The columns in use, of one for each concept. The id tells apart concepts of one name, and words from them."""
        counts, used = used_columns(counts)
        names, ids = self.thesaurus.names.take(used), self.thesaurus.ids.take(used)
        return Counted(counts, [f"{name} ({id})" for name, id in zip(names, ids, strict=True)], lengths)
