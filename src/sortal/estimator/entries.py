"""What the codebook says of each category, in the forms that the views read."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from sortal.codebook import Category, ancestors_of, levels_of
from sortal.errors import InputError
from sortal.estimator.labels import Labels, name_as_words
from sortal.inference.review import NON_ANSWERS
from sortal.inference.rules import Rules
from sortal.inference.tree import Tree
from sortal.text.tokens import split_words
from sortal.thesaurus import Concept, Thesaurus

_CATCH_ALL = "other"


@dataclass(frozen=True)
class Entries:
    """Each list has an item for each category. A bare code, and the catch-all's name, say nothing and are left out."""

    names: list[list[str]]  # its own name; in a tree, also that with its parents' before it
    descriptions: list[list[str]]  # with the terms of its concepts, and what is said of its parents
    examples: list[list[str]]
    concepts: sp.csr_array  # (n_categories, n_concepts): the concepts that a category is
    other: int  # the catch-all's place, or -1

    @classmethod
    def of(cls, labels: Labels, other: Any, thesaurus: Thesaurus | None) -> "Entries":
        catch_all, listed = (
            _place_of_catch_all(labels, other),
            dict(zip(labels.codebook.paths, labels.codebook, strict=True)),
        )
        has_labels = labels.members.sum(0) > 0
        names, descriptions, rows, columns = [], [], [], []
        for place, (path, entry) in enumerate(zip(labels.paths, labels.entries, strict=True)):
            levels = [name for name in map(name_as_words, levels_of(path)) if place != catch_all and not _is_code(name)]
            if has_labels[place] and " ".join(split_words([str(path)])[0]) in NON_ANSWERS:
                levels = []  # beside labels, "NA" or "None" is a code too
            above = [listed[parent] for parent in ancestors_of(path) if parent in listed]
            concepts = [concept for each in (entry, *above) for concept in _pinned_concepts(path, each, thesaurus)]
            details = [
                entry.description,
                *(text for each in above for text in (each.description, *each.examples)),
                *(", ".join(each.terms) for each in concepts),
            ]
            names.append([*levels[-1:], *[", ".join(levels)] * (len(levels) > 1)])
            descriptions.append(list(filter(None, details)))
            for concept in concepts or _own_concepts(levels[-1] if levels else "", thesaurus):
                rows.append(place)
                columns.append(concept.index)
        parts = np.ones(len(rows), np.float32), (np.array(rows, np.int32), np.array(columns, np.int32))
        pinned = sp.csr_array(parts, shape=(len(names), len(thesaurus or ())))
        return cls(names, descriptions, [entry.examples for entry in labels.entries], pinned, catch_all)

    @property
    def texts(self) -> list[str]:
        """All that is said of each category, as one text."""
        parts = zip(self.names, self.descriptions, self.examples, strict=True)
        return [". ".join([*names, *descriptions, *examples]) for names, descriptions, examples in parts]

    def check(self, labels: Labels) -> None:
        has_labels = labels.members.sum(0) > 0
        for place, text in enumerate(self.texts):
            if not (text or has_labels[place] or labels.entries[place].always) and place != self.other:
                raise InputError(
                    f"The category {labels.paths[place]!r} has no known word in its name, and no labelled text. "
                    "Describe it in a few words, or label some of its texts."
                )


def rules_of(labels: Labels, thesaurus: Thesaurus | None, language: str) -> Rules | None:
    book = labels.codebook
    given = [(phrase, path) for path, entry in zip(book.paths, book, strict=True) for phrase in entry.always]
    if not given:
        return None
    phrases, tree = [phrase for phrase, _ in given], Tree(labels.paths)
    words = split_words(phrases)
    for (phrase, path), own in zip(given, words, strict=True):
        if not own:
            raise InputError(f"The rule {phrase!r} of {path!r} has no word to look for. Give a word or a phrase.")
    forms = (thesaurus or Thesaurus.open("wordnet")).irregular if language == "en" else {}
    bases = {forms.get(word, word) for own in words for word in own}
    irregular = {form: base for form, base in forms.items() if base in bases}
    return Rules(phrases, [tree.under(path) for _, path in given], language, irregular)


def _is_code(name: str) -> bool:
    """Such as 3, B, T2-BIL or Q14a: no word of two letters or more stands apart from the digits."""
    chunks = [chunk for chunk in name.split() if not any(map(str.isdigit, chunk)) or len(chunk.strip("0123456789")) > 6]
    words = [word for own in split_words(chunks) for word in own]
    return not any(len(word) > 1 or not word.isascii() for word in words)


def _place_of_catch_all(labels: Labels, other: Any) -> int:
    if other is not None:
        return labels.paths.index(other) if other in labels.paths else -1
    names = [str(category).strip().lower() for category in labels.paths]
    return names.index(_CATCH_ALL) if _CATCH_ALL in names else -1


def _pinned_concepts(path: Any, entry: Category, thesaurus: Thesaurus | None) -> list[Concept]:
    given = entry.concept.splitlines() if isinstance(entry.concept, str) else entry.concept or []
    concepts = []
    for concept in given if isinstance(given, list) else [given]:
        if thesaurus is None or concept not in thesaurus:
            raise InputError(
                f"The category {path!r} is the concept {concept.id}, which is not in the thesaurus in use. "
                f"Add {concept.thesaurus.name} to it."
                if isinstance(concept, Concept)
                else f"The category {path!r} points to the concept {concept!r}, which is not in the "
                f"thesaurus. Run `sortal lookup {path!r}` to find an id that is."
            )
        concepts.append(thesaurus[getattr(concept, "id", concept)])
    return concepts


def _own_concepts(name: str, thesaurus: Thesaurus | None) -> list[Concept]:
    """The concept that `name` is a term for in a thesaurus of the user's, if any."""
    if thesaurus is None or not thesaurus.own_terms:
        return []
    senses = thesaurus.senses([name.strip() if name.isupper() else " ".join(split_words([name])[0])])
    own = [thesaurus.layer_names[layer] != "wordnet" for layer in senses.layers.tolist()]
    return [thesaurus.concept(index) for index in senses.concepts[own][:1]]
