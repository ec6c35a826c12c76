"""English inflection, from a base to its forms. Going this way round, "boss" is never taken for a plural of "bos"."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from sortal.thesaurus.draft import Irregular

_VOWELS = "aeiou"


class Inflector:
    def __init__(self, irregulars: Iterable[Irregular]) -> None:
        self._forms: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._bases: dict[tuple[str, str], list[str]] = defaultdict(list)
        for form, base, pos in irregulars:
            self._forms[base, pos].append(form)
            self._bases[form, pos].append(base)

    def irregular(self, term: str, pos: str) -> list[str]:
        return [form for form in self._forms.get((term, pos), ()) if form != term]

    def regular(self, word: str, pos: str) -> list[str]:
        """The forms that the rules give. A word with no part of speech is a noun, and may be a plural already."""
        if len(word) < 2 or " " in word or not word[-1].isalpha():
            return []
        if pos == "n" and len(word) == 2 and word[-1] in _VOWELS:  # "iOS" is no plural of "Io"
            return []
        if not pos:
            return self._singulars(word) or self.regular(word, "n")
        # "Hopped" is listed, so "hoped" is not a form of "hop".
        listed = self._forms.get((word, pos), ())
        replaced = {word + form[len(word) + 1 :] for form in listed if form.startswith(word + word[-1])}
        return [form for form in _by_rule(word, pos) if form not in replaced and (form, pos) not in self._bases]

    def _singulars(self, word: str) -> list[str]:
        if (word, "n") in self._bases:
            return [base for base in self._bases[word, "n"] if base != word]
        if len(word) < 4 or word.endswith(("ss", "us", "is", "ics", "news")):
            return []
        return [base for base in (word[:-1], word[:-2], word[:-3] + "y") if word in _with_s(base)]


def _with_s(word: str) -> list[str]:
    if word.endswith(("s", "x", "z", "sh")):
        return [word + "es"]
    if word.endswith(("ch", "o")):
        return [word + "es", word + "s"]
    return [word[:-1] + "ies", word + "s"] if word[-1] == "y" and word[-2] not in _VOWELS else [word + "s"]


def _by_rule(word: str, pos: str) -> Iterator[str]:
    before_e = word[:-1] + "i" if word[-1] == "y" and word[-2] not in _VOWELS else word.removesuffix("e")
    if pos in "nv":
        yield from _with_s(word)
    if pos == "n" and word.endswith("man"):
        yield word[:-2] + "en"
    if pos == "v":
        yield before_e + "ed"
        yield (word if word.endswith(("ee", "oe", "ye")) or len(word) == 2 else word.removesuffix("e")) + "ing"
    if pos == "a" and len(word) <= 8:  # longer adjectives take "more" and "most"
        yield before_e + "er"
        yield before_e + "est"
