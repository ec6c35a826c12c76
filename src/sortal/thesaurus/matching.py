"""From terms to their senses, through the layers: the latest layer that knows a term speaks for it."""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from sortal.text.languages import function_words
from sortal.text.strings import offsets_of, owners_of
from sortal.thesaurus.layer import Layer, stem_keys, term_keys

# A base's count covers all its forms, so "glasses" is likelier to be spectacles than the count of "glass" suggests.
_INFLECTED_SHARE = 0.2
_UNCASED = "\u0590"  # where the scripts begin in which one character can be a word


class Senses(NamedTuple):
    """The senses of many terms. Term i owns `offsets[i]:offsets[i + 1]` of each other array, likeliest first."""

    offsets: np.ndarray  # int64 (n_terms + 1,)
    concepts: np.ndarray  # int32: indices
    counts: np.ndarray  # int32: how often the sense was seen in a tagged corpus
    ranks: np.ndarray  # uint8: from 1, among the senses of its base form and part of speech
    weights: np.ndarray  # float32: count + 1 / rank, and less for the sense of another form
    layers: np.ndarray  # uint8: the layer that gives the sense, which for a pinned one is not its concept's

    def owners(self) -> np.ndarray:
        """Which term each sense belongs to."""
        return owners_of(self.offsets)


def as_sought(typed: str, folded: str) -> str:
    """A folded term, but in capitals if it is one word that was typed so: it may be an acronym."""
    return folded.upper() if typed.isupper() and " " not in folded else folded


def content_only(terms: Sequence[str], language: str, acronyms: Container[str] = ()) -> list[str]:
    """`terms`, with "" for each function word that is not among `acronyms`, each number and each single letter."""
    grammar = function_words(language)
    return [
        ""
        if (term.lower() in grammar and term not in acronyms) or term.isdigit() or (len(term) == 1 and term < _UNCASED)
        else term
        for term in terms
    ]


def match(layers: Sequence[Layer], terms: Sequence[str], pos: np.ndarray, exact: bool) -> Senses:
    """`pos` is uint8 (n_terms,), 0 for any."""
    search = _Search(layers, pos, exact)
    latest_first = range(len(layers))[::-1]
    capitals = [place for place, term in enumerate(terms) if term.isupper()]
    keys = term_keys(terms)
    for number in latest_first:
        search.look(number, capitals, keys[capitals])
    keys[capitals] = term_keys([terms[place].lower() for place in capitals])

    def look_by_stems(number: int, places: list[int]) -> None:
        if places and not exact:
            layer = layers[number]
            search.look(
                number, places, stem_keys([terms[at].lower() for at in places], layer.language, layer.irregular)
            )

    for number in latest_first:
        search.look(number, np.arange(len(terms)), keys)
        # English stems join too much ("organ", "organization") to be used on a word alone.
        english = layers[number].language == "en"
        look_by_stems(number, [place for place in search.unmatched() if not english or " " in terms[place]])
    for number in latest_first:  # a term with no part of speech may turn out to be a verb
        if layers[number].language == "en" and not layers[number].arrays["pos"].all():
            look_by_stems(number, [place for place in search.unmatched() if terms[place].endswith(("ed", "ing"))])
    return search.senses()


class _Search:
    def __init__(self, layers: Sequence[Layer], pos: np.ndarray, exact: bool) -> None:
        self._layers, self._pos, self._exact = layers, pos, exact
        self._starts = offsets_of([len(layer) for layer in layers]).tolist()
        self._matched, self._speakers = np.zeros(len(pos), bool), np.zeros(len(pos), np.uint8)
        self._found: list[tuple[np.ndarray, ...]] = []

    def unmatched(self) -> list[int]:
        return np.flatnonzero(~self._matched).tolist()

    def look(self, number: int, places: Sequence[int] | np.ndarray, keys: np.ndarray) -> None:
        """Give each term at `places` that has no sense yet those under its key in layer `number`."""
        arrays = self._layers[number].arrays
        which, rows = self._layers[number].find(keys)
        owners = np.asarray(places, np.int64)[which]
        wanted, pos = self._pos[owners], arrays["sense.pos"][rows]
        fits = ~self._matched[owners] & ((wanted == 0) | (wanted == np.where(pos, pos, ord("n"))))
        if self._exact:
            fits &= ~arrays["sense.inflected"][rows]
        owners, rows = owners[fits], rows[fits]
        self._matched[owners], self._speakers[owners] = True, number
        concepts = arrays["sense.concept"][rows] + self._starts[number]
        self._found.append(
            (owners, concepts, *(arrays[f"sense.{name}"][rows] for name in ("count", "rank", "inflected")))
        )

    def senses(self) -> Senses:
        owners, concepts, counts, ranks, inflected = map(np.concatenate, zip(*self._found, strict=True))
        weights = ((counts + 1 / ranks) * np.where(inflected, _INFLECTED_SHARE, 1)).astype(np.float32)
        # The bits of positive floats sort as the floats do, so one sort orders both terms and weights.
        order = np.argsort((owners << 32) - weights.view(np.int32), kind="stable")
        offsets = offsets_of(np.bincount(owners, minlength=len(self._pos)))
        return Senses(
            offsets, concepts[order], counts[order], ranks[order], weights[order], self._speakers[owners[order]]
        )
