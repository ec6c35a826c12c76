"""The `Thesaurus`: one or more layers, seen as one set of concepts."""

import difflib
import hashlib
import os
import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, Union

import numpy as np

from sortal.errors import InputError
from sortal.files import StrPath
from sortal.storage import read_only
from sortal.text.languages import language_code
from sortal.text.strings import Strings, offsets_of, owners_of
from sortal.thesaurus.concept import Concept
from sortal.thesaurus.draft import KIND_NUMBERS
from sortal.thesaurus.layer import WORDNET, Layer, wordnet
from sortal.thesaurus.matching import Senses, as_sought, content_only, match

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Source = Union[StrPath, "Thesaurus", Sequence[Union[StrPath, "Thesaurus"]]]
Pos = str | Sequence[str | None] | None

_POS_CODES = {None: 0, "": 0} | {pos: ord(pos) for pos in "nvar"}
_OPENING = threading.RLock()


class Thesaurus:
    """Concepts, their terms and their links. Nothing in it changes, so threads can share it.

    >>> Thesaurus.open("wordnet").lookup("mice")[0]
    Concept('02330245-n', 'mouse')
    """

    def __init__(self, layers: Sequence[Layer], language: str) -> None:
        self.layers, self.language = tuple(layers), language
        self.layer_names = [layer.name for layer in layers]
        self.name = " + ".join(self.layer_names)
        contents = " ".join([language, *(layer.fingerprint for layer in layers)])
        self.fingerprint = hashlib.sha256(contents.encode()).hexdigest()[:24]
        self._starts = offsets_of([len(layer) for layer in layers]).tolist()

    @classmethod
    def open(cls, source: Source = WORDNET, language: str = "en") -> "Thesaurus":
        """Open "wordnet", a file, or a list of them as layers, of which the later wins a clash.

        `language` chooses among a file's terms. A `Thesaurus` by itself is returned as it is.
        """
        if isinstance(source, Thesaurus):
            return source
        language = language_code(language)
        layers: tuple[Layer, ...] = ()
        with _OPENING:
            for part in source if isinstance(source, list | tuple) else [source]:
                if isinstance(part, Thesaurus):
                    layers += part.layers
                elif not isinstance(part, str | os.PathLike):
                    raise InputError(f'A thesaurus is "wordnet", a path, or a list of these, but got {part!r}.')
                elif str(part).lower() == WORDNET:
                    layers += (wordnet(),)
                else:
                    from sortal.thesaurus.opening import open_layer

                    layers += (open_layer(part, language, _stacked(layers, language) if layers else None),)
            if not layers:
                raise InputError('The list of thesauri is empty. Give "wordnet" or a path.')
            return _stacked(layers, language)

    def __reduce__(self) -> tuple[Any, ...]:
        return _stacked, (self.layers, self.language)

    def __deepcopy__(self, _: Any) -> "Thesaurus":
        return self

    def __eq__(self, other: object) -> bool:
        return self.fingerprint == other.fingerprint if isinstance(other, Thesaurus) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        return f"<Thesaurus {self.name}: {len(self):,} concepts, language {self.language}>"

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Any:
        return map(self.concept, range(len(self)))

    def __contains__(self, id: object) -> bool:
        return (id.id if isinstance(id, Concept) else id) in self._indices

    def __getitem__(self, id: str) -> Concept:
        """The concept with this id, or a `KeyError`."""
        return Concept(self, self._indices[id])

    def concept(self, index: int | np.integer) -> Concept:
        return Concept(self, range(len(self))[index])

    def lookup(self, term: str, pos: str | None = None) -> list[Concept]:
        """The senses of a word or phrase in any inflection and letter case, likeliest first.

        `pos` is "n", "v", "a" or "r"; a concept with no part of speech counts as a noun.
        """
        from sortal.thesaurus.builder import fold_terms

        (folded,) = fold_terms([term.encode(errors="replace").decode()])
        found = self.senses([as_sought(term, folded)], pos).concepts.tolist()
        if term.isupper() and " " not in folded:  # "EU" before "Eu"
            found.sort(key=lambda index: term.strip() not in self.spellings(index))
        return [Concept(self, index) for index in found]

    def senses(self, terms: Sequence[str], pos: Pos = None, exact: bool = False) -> Senses:
        """`lookup` for many terms: folded words, phrases of them, or acronyms in capitals.

        `pos` may be one per term. With `exact`, terms are base forms, and get their own senses only.
        """
        try:
            codes = _POS_CODES[pos] if pos is None or isinstance(pos, str) else [_POS_CODES[each] for each in pos]
        except KeyError as error:
            raise InputError(f'Unknown part of speech {error}. Use "n", "v", "a" or "r".') from None
        return match(self.layers, terms, np.full(len(terms), codes, np.uint8), exact)

    def sense_weights(self, terms: Sequence[str], pos: Pos = None) -> "csr_array":
        """float32 (n_terms, n_concepts): each sense's share. Function words, numbers and single letters have none."""
        from scipy.sparse import csr_array

        senses = self.senses(self.content_only(terms), pos)
        owners = senses.owners()
        shares = (senses.weights / np.bincount(owners, senses.weights)[owners]).astype(np.float32)
        weights = csr_array((shares, senses.concepts, senses.offsets.astype(np.int32)), shape=(len(terms), len(self)))
        weights.sort_indices()
        return weights

    def content_only(self, terms: Sequence[str]) -> list[str]:
        """`terms`, with "" for each that carries no meaning in a text."""
        acronyms = self._acronyms if any(map(str.isupper, terms)) else ()
        return content_only(terms, self.language, acronyms)

    def near_spellings(self, term: str) -> list[str]:
        """Up to five terms that are spelled nearly like `term`, nearest first."""
        typed = term.casefold()
        sizes = np.diff(self.terms.offsets)
        candidates = self.terms.take(np.flatnonzero(abs(sizes - len(typed.encode(errors="replace"))) <= 3))
        near = difflib.get_close_matches(typed, candidates, 20, 0.75)
        return sorted(near, key=lambda other: sorted(other) != sorted(typed))[:5]  # swapped letters first

    def links(self, *kinds: str) -> "csr_array":
        """float32 (n_concepts, n_concepts): 1 where the row's concept has a link of one of `kinds` to the column's.

        The kinds are broader and narrower (with instances), related, whole, part, domain, domain_member, usage,
        usage_member, similar, antonym, derived, attribute, verb_group, pertains, participle, entails and causes.
        """
        from scipy.sparse import csr_array

        sources, targets, all_kinds = self._links
        chosen = np.isin(all_kinds, [KIND_NUMBERS[kind] for kind in kinds])
        ones = np.ones(np.count_nonzero(chosen), np.float32)
        links = csr_array((ones, (sources[chosen], targets[chosen])), shape=(len(self), len(self)))
        links.data[:] = 1
        return links

    def neighbours(self, index: int, kind: str) -> list[int]:
        """One row of `links`, in the file's order."""
        sources, targets, kinds = self._links
        start, end = sources.searchsorted(np.array([index, index + 1], np.int32)).tolist()
        return targets[start:end][kinds[start:end] == KIND_NUMBERS[kind]].tolist()

    def spellings(self, index: int) -> list[str]:
        """One concept's terms as written."""
        return list(dict.fromkeys(self._spellings.part(*self._spelling_bounds[index : index + 2])))

    def descriptions(self) -> list[str]:
        """For each concept, "term, term: gloss"."""
        spellings = self._spellings.tolist()
        terms = (
            ", ".join(dict.fromkeys(spellings[start:end])) for start, end in pairwise(self._spelling_bounds.tolist())
        )
        return [f"{named}: {gloss}" if gloss else named for named, gloss in zip(terms, self.glosses, strict=True)]

    def inflections(self) -> tuple[list[str], np.ndarray]:
        """The inflected words that are not terms themselves, and the place in `terms` of each one's likeliest base."""
        if len(self.layers) == 1:
            return self.layers[0].strings("forms").tolist(), self.layers[0].arrays["forms.term"]
        places = {term: place for place, term in enumerate(self.terms)}
        bases: dict[str, int] = {}
        for layer in self.layers:
            terms = layer.strings("terms").take(layer.arrays["forms.term"])
            pairs = zip(layer.strings("forms"), terms, strict=True)
            bases.update((form, places[term]) for form, term in pairs if form not in places)
        return list(bases), np.array(list(bases.values()), np.int32)

    @cached_property
    def ids(self) -> Strings:
        return self._joined("ids")

    @cached_property
    def names(self) -> Strings:
        return self._joined("names")

    @cached_property
    def glosses(self) -> Strings:
        return self._joined("glosses")

    @cached_property
    def examples(self) -> Strings:
        return self._joined("examples")

    @cached_property
    def pos(self) -> np.ndarray:
        """uint8 (n_concepts,): `ord("n")` and so on, or 0."""
        return read_only(np.concatenate([layer.arrays["pos"] for layer in self.layers]))

    @cached_property
    def layer(self) -> np.ndarray:
        """uint8 (n_concepts,): each concept's place in `layer_names`."""
        return read_only(owners_of(self._starts), np.uint8)

    @cached_property
    def terms(self) -> Strings:
        """The distinct folded terms. An acronym stays in capitals if in lower case it is an everyday word."""
        terms = self._joined("terms")
        return terms if len(self.layers) == 1 else Strings.of(dict.fromkeys(terms))

    @cached_property
    def own_terms(self) -> frozenset[str]:
        """The terms that the user brought: those of every layer but WordNet."""
        return frozenset().union(*(layer.strings("terms") for layer in self.layers if not layer.is_wordnet))

    @cached_property
    def irregular(self) -> dict[str, str]:
        """Each irregular word's base, such as "mouse" for "mice"."""
        return dict(chain.from_iterable(layer.irregular.items() for layer in self.layers))

    @cached_property
    def _acronyms(self) -> frozenset[str]:
        return frozenset(filter(str.isupper, self.terms))

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {id: index for index, id in enumerate(self.ids)}

    @cached_property
    def _spellings(self) -> Strings:
        return self._joined("spellings")

    @cached_property
    def _spelling_bounds(self) -> np.ndarray:
        return offsets_of(np.concatenate([np.diff(layer.arrays["spellings.bounds"]) for layer in self.layers]))

    @cached_property
    def _links(self) -> tuple[np.ndarray, ...]:
        placed = list(zip(self.layers, self._starts, strict=False))
        sources, targets = (
            np.concatenate([layer.arrays[name] + start for layer, start in placed])
            for name in ("link.source", "link.target")
        )
        order = np.argsort(sources, kind="stable")
        return (
            sources[order],
            targets[order],
            np.concatenate([layer.arrays["link.kind"] for layer in self.layers])[order],
        )

    def _joined(self, name: str) -> Strings:
        parts = [layer.strings(name) for layer in self.layers]
        return parts[0] if len(parts) == 1 else Strings.concatenate(parts)


@lru_cache(maxsize=8)
def _stacked(layers: tuple[Layer, ...], language: str) -> Thesaurus:
    return Thesaurus(layers, language)
