"""Compile a reader's draft into a layer's arrays."""

from collections.abc import Sequence
from itertools import chain, count

import numpy as np

from sortal.storage import Arrays, Stored
from sortal.text.languages import function_words
from sortal.text.strings import Strings, offsets_of
from sortal.text.tokens import split_words
from sortal.thesaurus.draft import KIND_NUMBERS, LINK_KINDS, Draft, Irregular
from sortal.thesaurus.inflection import Inflector
from sortal.thesaurus.layer import Layer, irregular_bases, stem_keys, term_keys

_BATCH = 100_000  # spellings folded at once, to bound memory


def build(draft: Draft, known: Sequence[Layer] = ()) -> Stored:
    """The arrays and settings of a `Layer`. `known` layers tell which words are everyday ones, and how they inflect."""
    irregulars = _folded_irregulars(draft.irregulars)
    senses = np.array(draft.senses, np.int32).reshape(-1, 3)
    table = _SenseTable(draft, senses, [*irregulars, *chain.from_iterable(layer.irregulars for layer in known)], known)
    arrays = _concept_arrays(draft, senses[:, 0]) | _link_arrays(draft) | table.arrays()
    return arrays, {"language": draft.language, "irregulars": irregulars}


def fold_terms(spellings: Sequence[str]) -> list[str]:
    batches = (spellings[start : start + _BATCH] for start in range(0, len(spellings), _BATCH))
    return [" ".join(words) for batch in batches for words in split_words(batch)]


def _folded_irregulars(irregulars: Sequence[Irregular]) -> list[Irregular]:
    forms, bases = fold_terms([row.form for row in irregulars]), fold_terms([row.base for row in irregulars])
    return [Irregular(form, base, row.pos) for form, base, row in zip(forms, bases, irregulars, strict=True) if form]


def _concept_arrays(draft: Draft, concepts: np.ndarray) -> Arrays:
    order = np.argsort(concepts, kind="stable")[np.count_nonzero(concepts < 0) :]
    spellings = [draft.spellings[place] for place in order.tolist()]
    bounds = offsets_of(np.bincount(concepts[order], minlength=len(draft.ids)))
    spans = zip(draft.ids, bounds[:-1].tolist(), bounds[1:].tolist(), strict=True)
    names = [spellings[start] if start < end else id for id, start, end in spans]
    columns = {"ids": draft.ids, "names": names, "glosses": draft.glosses, "examples": draft.examples}
    arrays = {"pos": _pos_codes([draft.pos.get(concept, "") for concept in range(len(names))])}
    for name, strings in (columns | {"spellings": spellings}).items():
        arrays |= Strings.of(strings).to_arrays(name)
    return arrays | {"spellings.bounds": bounds.astype(np.int32)}


def _pos_codes(pos: Sequence[str]) -> np.ndarray:
    return np.array(pos, "S1").view(np.uint8)


def _link_arrays(draft: Draft) -> Arrays:
    numbers = draft.numbers
    pairs = ((numbers[a], numbers[b], kind) for a, kind, b in draft.links if a != b and a in numbers and b in numbers)
    source, target, kind = np.fromiter(chain.from_iterable(pairs), np.int32).reshape(-1, 3).T
    reverse = np.array([KIND_NUMBERS[other] if other else -1 for other in LINK_KINDS.values()])[kind]
    back = reverse >= 0
    source, target, kind = np.r_[source, target[back]], np.r_[target, source[back]], np.r_[kind, reverse[back]]
    kept = np.sort(_firsts(source, target, kind))
    kept = kept[np.argsort(source[kept], kind="stable")]
    return {"link.source": source[kept], "link.target": target[kept], "link.kind": kind[kept].astype(np.uint8)}


def _firsts(*columns: np.ndarray) -> np.ndarray:
    """The first place of each distinct row, in the rows' sorted order."""
    order = np.lexsort(columns[::-1])
    is_first = np.arange(len(order)) == 0
    for column in columns:
        is_first[1:] |= np.diff(column[order]) != 0
    return order[is_first]


def _is_typed_in_capitals(spellings: list[str]) -> bool:
    """Whether nearly all terms are in capitals, among them some that are too long to be acronyms."""
    capitals = list(filter(str.isupper, spellings))
    return len(capitals) > 0.9 * len(spellings) and any(sum(map(str.isalpha, term)) > 7 for term in capitals)


class _SenseTable:
    """Files each sense under its term, its inflected forms and its stems. Senses are numbered as the draft's are."""

    def __init__(self, draft: Draft, senses: np.ndarray, irregulars: list[Irregular], known: Sequence[Layer]) -> None:
        self.spellings, self.language, self.irregulars = draft.spellings, draft.language, irregulars
        self.concepts, self.counts, self.ranks = senses.T
        self.pos = [draft.pos.get(concept, "") for concept in self.concepts.tolist()]
        self.terms = fold_terms(draft.spellings)
        self.is_shouted = _is_typed_in_capitals(draft.spellings)
        self.forms = self._inflected_forms()
        self.everyday = self._everyday_words(np.ones(len(senses), bool))
        # A rare word that heads no concept is mostly the same abbreviation in lower case ("atm", "tv").
        is_common = self.counts > 1
        is_common[np.unique(self.concepts, return_index=True)[1]] = True
        everyday = self._everyday_words(is_common).union(*(layer.strings("everyday") for layer in known))
        acronyms = self._acronyms_apart(everyday)
        for sense in acronyms:
            self.terms[sense] = self.terms[sense].upper()
        self.forms = [  # "CDs" is the plural of "CD", but "gas" is not that of "GA"
            (form, sense)
            for form, sense in self.forms
            if not (self.spellings[sense].isupper() and (sense in acronyms or form in everyday) and not self.is_shouted)
        ]

    def _inflected_forms(self) -> list[tuple[str, int]]:
        inflector, english = Inflector(self.irregulars), self.language == "en"
        grammar = function_words(self.language)
        terms = {term for term, spelling in zip(self.terms, self.spellings, strict=True) if not spelling.isupper()}
        counted = {(self.terms[sense], self.pos[sense]) for sense in np.flatnonzero(self.counts).tolist()}
        forms = []
        for sense, (term, pos) in enumerate(zip(self.terms, self.pos, strict=True)):
            forms += [(form, sense) for form in inflector.irregular(term, pos or "n")]
            for form in inflector.regular(term, pos) if english else ():
                # "Banks" is a name and a plural, but "species" is no plural of the rare "specie".
                if (form not in terms or (term, pos) in counted) and (pos == "v" or form not in grammar):
                    forms.append((form, sense))
        return forms

    def _acronyms_apart(self, everyday: set[str]) -> set[int]:
        """The senses spelled in capitals, whose term in lower case is an everyday word that means something else."""
        words = function_words(self.language).union(() if self.is_shouted else everyday)
        return {
            sense
            for sense, (spelling, term) in enumerate(zip(self.spellings, self.terms, strict=True))
            if spelling.isupper() and len(term) > 1 and " " not in term and term in words
        }

    def _everyday_words(self, eligible: np.ndarray) -> set[str]:
        """The short words and forms of the `eligible` senses that an acronym could be taken for."""
        is_everyday = [  # in a wordnet, a capital marks a name
            spelling.islower() and chosen if pos else not spelling.isupper()
            for spelling, chosen, pos in zip(self.spellings, eligible.tolist(), self.pos, strict=True)
        ]
        words = chain(zip(self.terms, count()), self.forms)
        return {word for word, sense in words if is_everyday[sense] and len(word) <= 8 and " " not in word}

    def arrays(self) -> Arrays:
        own = [sense for sense, term in enumerate(self.terms) if term]
        terms = [self.terms[sense] for sense in own]
        # The rules cover the single words of an English wordnet, and do so better than stems.
        stemmed = [
            sense
            for sense, term in zip(own, terms, strict=True)
            if not term.isupper() and (" " in term or self.language != "en" or not self.pos[sense])
        ]
        keys = np.r_[
            term_keys(terms + [form for form, _ in self.forms]),
            stem_keys([self.terms[sense] for sense in stemmed], self.language, irregular_bases(self.irregulars)),
        ]
        senses = np.array(own + [sense for _, sense in self.forms] + stemmed, np.int64)
        rows = _firsts(keys, self.concepts[senses])
        senses = senses[rows]
        return self._word_lists(terms) | {
            "sense.key": keys[rows],
            "sense.concept": self.concepts[senses],
            "sense.pos": _pos_codes(self.pos)[senses],
            "sense.count": self.counts[senses],
            "sense.rank": self.ranks[senses].clip(1, 255).astype(np.uint8),
            "sense.inflected": rows >= len(own),
        }

    def _word_lists(self, terms: list[str]) -> Arrays:
        numbers = {term: number for number, term in enumerate(dict.fromkeys(terms))}
        weights = (self.counts + 1 / self.ranks.clip(1)).tolist()
        by_weight = sorted(self.forms, key=lambda entry: weights[entry[1]])
        forms = {
            form: numbers[self.terms[sense]] for form, sense in by_weight if " " not in form and form not in numbers
        }
        return (
            Strings.of(numbers).to_arrays("terms")
            | Strings.of(sorted(self.everyday)).to_arrays("everyday")
            | Strings.of(forms).to_arrays("forms")
            | {"forms.term": np.array(list(forms.values()), np.int32)}
        )
