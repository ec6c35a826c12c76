"""One compiled thesaurus file: its arrays, and the table from words to senses."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

from sortal.files import DATA
from sortal.storage import Arrays, load_arrays, read_only
from sortal.text.languages import stem_words
from sortal.text.strings import Strings, offsets_of
from sortal.thesaurus.draft import Irregular

WORDNET = "wordnet"
WORDNET_PATH = DATA / "wordnet.safetensors"
_CAPITALS_SALT, _STEM_SALT = 0x2F6E2B1A5D3C4E97, 0x61C8864680B583EB


class Layer:
    """The arrays, by the first part of their names:

    ids, names, glosses, examples, pos : one per concept
    spellings : the terms as written, concept after concept; `spellings.bounds` says where each concept's begin
    everyday : the short words that an acronym in a later layer must not be taken for
    terms, forms : the distinct folded terms, and their other forms; `forms.term` is each form's term
    sense : `key` (sorted), `concept`, `pos`, `count`, `rank`, `inflected`; a row per key and concept
    link : `source` (sorted), `target`, `kind`
    """

    def __init__(self, arrays: Arrays, settings: Mapping[str, Any], name: str, fingerprint: str) -> None:
        self.arrays = {key: read_only(array) for key, array in arrays.items()}
        self.settings, self.name, self.fingerprint = settings, name, fingerprint
        self.language: str = settings["language"]
        self.is_wordnet = "fingerprint" in settings  # only the bundled layer has no file to take one from

    def __reduce__(self) -> tuple[Any, ...]:
        if self.is_wordnet:
            return wordnet, ()
        return Layer, (self.arrays, self.settings, self.name, self.fingerprint)

    def __len__(self) -> int:
        return len(self.arrays["pos"])

    def strings(self, name: str) -> Strings:
        return Strings.from_arrays(self.arrays, name)

    @cached_property
    def irregulars(self) -> list[Irregular]:
        return [Irregular(*row) for row in self.settings["irregulars"]]

    @cached_property
    def irregular(self) -> dict[str, str]:
        """Each irregular word's base. Every English layer knows WordNet's."""
        inherits = self.language == "en" and not self.is_wordnet
        return irregular_bases(self.irregulars + (wordnet().irregulars if inherits else []))

    def find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For every sense under one of `keys`: that key's place, and the sense's row."""
        order = np.argsort(keys)  # a search in order stays in the processor's cache
        starts, ends = (np.searchsorted(self.arrays["sense.key"], keys[order], side) for side in ("left", "right"))
        return np.repeat(order, ends - starts), ranges(starts, ends)


@cache
def wordnet() -> Layer:
    arrays, settings = load_arrays(WORDNET_PATH)
    return Layer(arrays, settings, WORDNET, settings["fingerprint"])


def irregular_bases(irregulars: Sequence[Irregular]) -> dict[str, str]:
    """Of several bases, the first."""
    return {form: base for form, base, _ in reversed(irregulars) if form != base and " " not in form + base}


def term_keys(terms: Sequence[str]) -> np.ndarray:
    """int64: the key of each folded term, or acronym in capitals."""
    from sortal.text.tokens import hash_words  # opening a compiled thesaurus does without numba

    return hash_words(terms) ^ np.fromiter(map(str.isupper, terms), bool, len(terms)) * _CAPITALS_SALT


def stem_keys(terms: Sequence[str], language: str, irregular: Mapping[str, str]) -> np.ndarray:
    """int64: a key that terms share if their words have the same stems."""
    from sortal.text.tokens import hash_words

    words = list(set(" ".join(terms).split(" ")))
    stems = dict(zip(words, stem_words([irregular.get(word, word) for word in words], language), strict=True))
    return hash_words([" ".join(map(stems.__getitem__, term.split(" "))) for term in terms]) ^ _STEM_SALT


def ranges(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Each start up to its end, one range after another."""
    offsets = offsets_of(ends - starts)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], ends - starts)
