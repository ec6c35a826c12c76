"""What is known of a term before any text is read: its vector, its senses, and how the thesaurus's glosses use it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from sortal.kernels import blocks
from sortal.matrices import (
    places_in,
    presence,
    scaled,
    shares,
    squares,
    times,
    to_bytes,
    unit,
    used_columns,
    without_small,
)
from sortal.senses.glosses import gloss_vectors
from sortal.storage import Arrays, Stored, cached_arrays
from sortal.text.characters import fold
from sortal.text.languages import function_words, stem_words
from sortal.text.strings import Strings
from sortal.text.tokens import hash_words, tokenise
from sortal.thesaurus import Thesaurus
from sortal.vectors.static import StaticVectors
from sortal.views.spelling import letter_runs

CACHE_RULES = 5  # raise it whenever what is cached here or in `lexicon` would come out differently
SIDE_LINKS = ("derived", "pertains", "domain", "whole", "similar", "attribute", "related")
NARROWER_LINKS = ("narrower", "part", "domain_member")
_FAINTEST_CONCEPT = 0.03


class TermRows(NamedTuple):
    """A row per term in each view."""

    meanings: np.ndarray  # float32 (n, width): the static vector, mixed with glosses
    concepts: sp.csr_array  # (n, n_concepts + RUN_COLUMNS): senses, spread to related and broader concepts; letter runs
    stems: np.ndarray  # int64: the stem's hash
    content: np.ndarray  # bool: neither a function word nor a number
    senses: sp.csr_array  # (n, n_concepts), rows summing to 1

    def part(self, terms: slice | np.ndarray) -> "TermRows":
        return TermRows(*(column[terms] for column in self))

    @classmethod
    def concatenate(cls, parts: Sequence["TermRows"]) -> "TermRows":
        columns = zip(*parts, strict=True)
        return cls._make(
            sp.vstack(each, format="csr") if sp.issparse(each[0]) else np.concatenate(each) for each in columns
        )


@dataclass(frozen=True)
class Knowledge:
    """Static vectors and perhaps a thesaurus, for one language."""

    thesaurus: Thesaurus | None
    vectors: StaticVectors
    language: str

    @staticmethod
    @lru_cache(maxsize=2)
    def of(thesaurus: Thesaurus | None, vectors: StaticVectors, language: str) -> "Knowledge":
        """One object for each combination, so that what it works out serves every fit."""
        return Knowledge(thesaurus, vectors, language)

    @property
    def fingerprint(self) -> str:
        thesaurus = "none" if self.thesaurus is None else self.thesaurus.fingerprint
        return f"{CACHE_RULES}-{thesaurus}-{self.vectors.fingerprint}-{self.language}"

    @property
    def vector_weight(self) -> float:
        """The bundled vectors are English. They know enough of other languages to give a name some meaning, no more."""
        return 0.3 if self.language != "en" and self.vectors is StaticVectors.open() else 1.0

    @property
    def width(self) -> int:
        return self.vectors.weights.shape[1]

    def stems(self, terms: Sequence[str]) -> np.ndarray:
        return hash_words(stem_words(terms, self.language))

    def senses(self, terms: Sequence[str]) -> sp.csr_array:
        """Each term's senses. Their frequencies come from another collection, so they are flattened."""
        if self.thesaurus is None:
            return sp.csr_array((len(terms), 0), dtype=np.float32)
        return shares(self.thesaurus.sense_weights(terms).sqrt())

    def concept_vectors(self, concepts: np.ndarray) -> np.ndarray:
        """float32 (n, width), unit rows: the glosses of these concepts and of their neighbours."""
        return unit(self._background["concepts"][concepts].astype(np.float32))

    def gloss_cosines(self, direction: np.ndarray) -> np.ndarray:
        """Each concept's cosine with a unit vector."""
        concepts = self._background["concepts"]
        products = [concepts[block].astype(np.float32) @ direction for block in blocks(len(concepts), 2_000)]
        return np.concatenate(products) / self._background["lengths"]

    def gloss_rates(self, stems: np.ndarray) -> np.ndarray:
        """The share of the thesaurus's glosses that have each stem: the background against which a stem is rare."""
        return np.append(self._background["rates"], np.float32(0))[places_in(self._background["stems"], stems)]

    def describe(self, terms: Sequence[str]) -> TermRows:
        """The rows of `terms`.

        A word's meaning mixes its own vector, the glosses of its senses, and the glosses that use it. Its own vector
        counts less the more pieces it is cut into, since rare words are cut most and their pieces mean least.
        """
        grammar = function_words(self.language)
        content = np.array([term not in grammar and not term.isdigit() for term in terms], bool)
        is_phrase = np.array([" " in term for term in terms], bool)
        stems, senses, pieces = self.stems(terms), self.senses(terms), self.vectors.pieces(terms)
        vectors, piece_counts = times(pieces, self.vectors.weights), np.diff(pieces.indptr).clip(1)
        meanings = scaled(unit(vectors), piece_counts**-0.5)
        if self.thesaurus is not None:
            candidates, concepts = used_columns(senses)
            meanings += 0.7 * unit(times(candidates, self.concept_vectors(concepts)))
            places = places_in(self._background["stems"], stems)
            used = (places >= 0) & content
            meanings[used] += 0.6 * unit(self._background["usages"][places[used]].astype(np.float32))
        # A vector's own length is a better weight than its IDF; a meaning also counts more where its parts agree.
        weights = (
            np.sqrt(squares(vectors)) * np.where(content, 1, 0.5 * self.vector_weight) * np.where(is_phrase, 0.6, 1)
        )
        meanings = scaled(meanings, weights / (squares(meanings) + 1e-12) ** 0.25)
        concepts = without_small(senses @ self._spread, _FAINTEST_CONCEPT)
        # With no large thesaurus to relate compounds and derived words, their shared runs of letters stand in.
        runs = letter_runs(terms, content & ~is_phrase & (self.language != "en"))
        return TermRows(meanings, sp.hstack([concepts, runs], format="csr"), stems, content, senses)

    @cached_property
    def _spread(self) -> sp.csr_array:
        if self.thesaurus is None:
            return sp.csr_array((0, 0), dtype=np.float32)
        same, up = sp.eye_array(len(self.thesaurus), dtype=np.float32, format="csr"), self._mean_over("broader")
        spread = (same + 0.5 * self._mean_over(*SIDE_LINKS)) @ (same + 0.6 * up + 0.35 * up @ up)
        return without_small(spread, _FAINTEST_CONCEPT / 3)

    def _mean_over(self, *kinds: str) -> sp.csr_array:
        assert self.thesaurus is not None
        return shares(self.thesaurus.links(*kinds))

    @cached_property
    def _background(self) -> Arrays:
        if self.thesaurus is None:
            return {"stems": np.zeros(0, np.int64), "rates": np.zeros(0, np.float32)}
        return cached_arrays(f"background-{self.fingerprint}", self._read_glosses)[0]

    def _read_glosses(self) -> Stored:
        assert self.thesaurus is not None
        glosses = gloss_vectors(self.thesaurus, self.vectors)
        glosses = unit(glosses - glosses.mean(0))
        around = (
            0.5 * self._mean_over(*NARROWER_LINKS)
            + 0.5 * self._mean_over(*SIDE_LINKS)
            + 0.3 * self._mean_over("broader")
        )

        texts = zip(self.thesaurus.descriptions(), self.thesaurus.examples, strict=True)
        tokens = tokenise(Strings.of(map(" ".join, texts)))
        words, firsts = tokens.distinct()
        stems, stem_of = np.unique(self.stems(list(map(fold, tokens.spellings(firsts)))), return_inverse=True)
        ones = np.ones(len(words), np.float32)
        uses = presence(sp.csr_array((ones, (stem_of[words], tokens.owners())), shape=(len(stems), len(glosses))))
        concepts = to_bytes(glosses + times(around, glosses))[0]
        return {
            "concepts": concepts,
            "lengths": np.sqrt(squares(concepts.astype(np.float32))) + 1,
            "stems": stems,
            "usages": to_bytes(times(uses, glosses))[0],
            "rates": uses.sum(1) / np.float32(max(len(glosses), 10_000)),  # a short glossary shows no word to be common
        }, {}
