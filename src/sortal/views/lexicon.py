"""Every term that the thesaurus or the vectors know, described once and cached.

These are the terms that count in a model even if its texts never had them.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import scipy.sparse as sp

from sortal.kernels import blocks
from sortal.matrices import scaled, times, to_bytes, unit, used_columns
from sortal.progress import track
from sortal.storage import Arrays, Stored, cached_arrays
from sortal.text.characters import fold
from sortal.text.index import ENTRY, entries_of
from sortal.text.languages import function_words, stem_words
from sortal.text.strings import Strings, offsets_of
from sortal.text.terms import Phrasebook, renumbered
from sortal.text.tokens import hash_words
from sortal.vectors.static import StaticVectors
from sortal.views.knowledge import Knowledge, TermRows
from sortal.views.spelling import RUN_COLUMNS

_BLOCK = 20_000
_MISSPELT_WORDS, _SHORTEST_MISSPELT = 5_000, 6
_IN_USE = 0.3


class Lexicon:
    """Terms are numbered by importance: the user's own first, then the commonest."""

    def __init__(self, arrays: Arrays, n_concepts: int) -> None:
        self.terms = Strings.from_arrays(arrays, "terms")
        self.entries = entries_of(*(arrays[name] for name in ENTRY.names or ()))
        self.term_keys = np.sort(hash_words(self.terms))
        self.typo_keys = np.sort(arrays["key"][int(arrays["typos_from"][0]) :])
        self.senses = _sparse(arrays, "senses", n_concepts)
        self.shown_senses = scaled(self.senses, ~arrays["outdated"])
        self._concepts = _sparse(arrays, "concepts", n_concepts + RUN_COLUMNS)
        self._arrays = arrays

    @staticmethod
    @lru_cache(maxsize=2)
    def of(knowledge: Knowledge) -> "Lexicon":
        arrays, _ = cached_arrays(f"lexicon-{knowledge.fingerprint}", lambda: _compile(knowledge))
        return Lexicon(arrays, len(knowledge.thesaurus or ()))

    def __len__(self) -> int:
        return len(self.terms)

    def rows(self, terms: np.ndarray) -> TermRows:
        vectors, scales, stems, content = (
            self._arrays[name][terms] for name in ("vectors", "scales", "stems", "content")
        )
        return TermRows(vectors * scales[:, None], self._concepts[terms], stems, content, self.senses[terms])


def _sparse(arrays: Arrays, name: str, width: int) -> sp.csr_array:
    offsets = offsets_of(arrays[f"{name}.sizes"]).astype(np.int32)
    return sp.csr_array((arrays[f"{name}.data"], arrays[f"{name}.indices"], offsets), shape=(len(offsets) - 1, width))


def _compile(knowledge: Knowledge) -> Stored:
    thesaurus, phrasebook = knowledge.thesaurus, Phrasebook.of(knowledge.thesaurus, knowledge.language)
    whole_pieces = list(map(fold, knowledge.vectors.words()))
    words = (
        [term for term in thesaurus.terms if " " not in term and not term.isupper()] if thesaurus is not None else []
    )
    forms, bases = thesaurus.inflections() if thesaurus is not None else ([], np.zeros(0, np.int64))
    inflected = set(forms)
    common = [*sorted(function_words(knowledge.language)), *(word for word in whole_pieces if word not in inflected)]
    terms = _by_importance(list(dict.fromkeys([*common, *words, *phrasebook.terms])), knowledge)

    places = {term: place for place, term in enumerate(terms)}
    listed = set(phrasebook.terms)
    spellings = {term: place for term, place in places.items() if term not in listed}
    lemmas = thesaurus.terms.take(bases).tolist() if thesaurus is not None else []
    spellings |= {
        form: places.get(lemma, -1) for form, lemma in zip(forms, lemmas, strict=True) if form not in spellings
    }
    spellings |= {word: -1 for word in phrasebook.words if word not in spellings}
    if knowledge.language != "en":  # no list of inflections: a word is found by the stem that it begins with
        stems = zip(stem_words(list(spellings), knowledge.language), spellings.values(), strict=True)
        spellings = dict(reversed(list(stems))) | spellings
    known = entries_of(hash_words(spellings), list(spellings.values()), phrasebook.bases(list(spellings)))
    entries = np.concatenate(
        [known, renumbered(phrasebook.entries, np.array([places[t] for t in phrasebook.terms], int))]
    )
    real = {*words, *forms} or spellings  # many of the vectors' pieces are only the beginnings of words
    typos = _misspellings([word for word in whole_pieces if word in spellings and word in real], spellings, phrasebook)
    everything = np.concatenate([entries, typos])

    pieces = blocks(len(terms), _BLOCK)
    described = [_describe(terms[piece], knowledge) for piece in track(pieces, "Preparing the thesaurus", len(pieces))]
    return {
        **{name: np.concatenate([part[name] for part in described]) for name in described[0]},
        **{name: everything[name] for name in ENTRY.names or ()},
        **Strings.of(terms).to_arrays("terms"),
        "typos_from": np.array([len(entries)]),
    }, {}


def _describe(terms: list[str], knowledge: Knowledge) -> Arrays:
    rows = knowledge.describe(terms)
    vectors, scales = to_bytes(rows.meanings)
    arrays = {"vectors": vectors, "scales": scales, "stems": rows.stems, "content": rows.content}
    arrays["outdated"] = _is_outdated(terms, rows.senses, knowledge)
    for name, matrix in ("concepts", rows.concepts), ("senses", rows.senses):
        arrays[f"{name}.data"], arrays[f"{name}.indices"] = matrix.data, matrix.indices.astype(np.int32)
        arrays[f"{name}.sizes"] = np.diff(matrix.indptr).astype(np.int32)
    return arrays


def _is_outdated(terms: list[str], senses: sp.csr_array, knowledge: Knowledge) -> np.ndarray:
    """Common words whose use today, as their vectors have it, is like none of WordNet's senses: "git" is no insult."""
    if knowledge.thesaurus is None or knowledge.vectors is not StaticVectors.open():
        return np.zeros(len(terms), bool)
    pieces, (candidates, concepts) = knowledge.vectors.pieces(terms), used_columns(senses)
    glosses = unit(times(candidates, knowledge.concept_vectors(concepts)))
    cosines = np.einsum("tw,tw->t", unit(times(pieces, knowledge.vectors.weights)), glosses)
    is_own = np.array([term in knowledge.thesaurus.own_terms for term in terms], bool)
    return (np.diff(pieces.indptr) == 1) & (cosines < _IN_USE) & ~is_own


def _by_importance(terms: list[str], knowledge: Knowledge) -> list[str]:
    thesaurus = knowledge.thesaurus
    if thesaurus is None:
        return terms
    senses = thesaurus.senses(terms)
    seen = np.bincount(senses.owners(), senses.counts, len(terms))
    own = np.array([term in thesaurus.own_terms for term in terms], bool)
    return [terms[at] for at in np.lexsort((-seen, ~own)).tolist()]


def _misspellings(common: Sequence[str], spellings: dict[str, int], phrasebook: Phrasebook) -> np.ndarray:
    """Entries that read a common word with one letter dropped, or two swapped, as that word."""
    words = [word for word in dict.fromkeys(common) if len(word) >= _SHORTEST_MISSPELT][:_MISSPELT_WORDS]
    typos = {
        typo: number
        for number, word in reversed(list(enumerate(words)))
        for at in range(1, len(word) - 1)
        for typo in (word[:at] + word[at + 1 :], word[:at] + word[at + 1] + word[at] + word[at + 2 :])
        if typo not in spellings
    }
    meant = np.array(list(typos.values()), int)
    return entries_of(
        hash_words(typos), np.array([spellings[word] for word in words], int)[meant], phrasebook.bases(words)[meant]
    )
