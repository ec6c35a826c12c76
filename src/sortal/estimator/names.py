"""What the categories' names and descriptions say."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from sortal.errors import InputError
from sortal.estimator.labels import Labels, name_as_words
from sortal.matrices import presence
from sortal.text.tokens import split_words
from sortal.thesaurus import Concept, Thesaurus
from sortal.views.pool import Pool

_CATCH_ALL = "other"
_SHORTEST_PLAIN_WORD = 4  # shorter words that neither the thesaurus nor the texts know are codes


@dataclass(frozen=True)
class Names:
    texts: list[str]  # per category: its name and description as one example
    concepts: sp.csr_array  # (n_categories, n_concepts): the concepts that a category is
    other: int  # the catch-all's place, or -1

    @classmethod
    def of(cls, labels: Labels, other: Any, thesaurus: Thesaurus | None) -> "Names":
        catch_all = _place_of_catch_all(labels, other)
        texts, pinned = [], sp.lil_array((len(labels.categories), len(thesaurus or ())), dtype=np.float32)
        for place, (category, entry) in enumerate(zip(labels.categories, labels.entries, strict=True)):
            name = "" if place == catch_all else name_as_words(category)
            concepts, words = _pinned_concepts(category, entry.concept, thesaurus), [entry.description, *entry.examples]
            texts.append(". ".join(filter(None, [name, *words, *(", ".join(each.terms) for each in concepts)])))
            for concept in concepts or _own_concepts(name, thesaurus):
                if thesaurus is None or concept not in thesaurus:
                    raise InputError(
                        f"The category {category!r} is the concept {concept.id}, which is not in the thesaurus in use. "
                        f"Add {concept.thesaurus.name} to it."
                    )
                pinned[place, thesaurus[concept.id].index] = 1
        return cls(texts, sp.csr_array(pinned), catch_all)

    def meaningful(self, counts: sp.csr_array, pool: Pool) -> np.ndarray:
        """Which categories have a known word, given their rows in the pool's counts."""
        elsewhere = presence(pool.counts).sum(0) > presence(counts).sum(0)
        terms = np.unique(counts.indices)
        known = np.zeros(counts.shape[1], np.float32)
        for term, has_sense in zip(terms.tolist(), np.diff(pool.rows.senses.indptr)[terms], strict=True):
            word = pool.terms[term]
            plain = word.isalpha() and len(word) >= _SHORTEST_PLAIN_WORD and pool.rows.content[term]
            is_code = word.isdigit() or (word.isascii() and len(word) == 1) or not word.isalnum()
            known[term] = has_sense or plain or (elsewhere[term] and not is_code)
        return (counts @ known > 0) | (np.diff(self.concepts.indptr) > 0)


def _place_of_catch_all(labels: Labels, other: Any) -> int:
    if other is not None:
        return labels.categories.index(other)
    names = [str(category).strip().lower() for category in labels.categories]
    return names.index(_CATCH_ALL) if _CATCH_ALL in names else -1


def _pinned_concepts(category: Any, given: Any, thesaurus: Thesaurus | None) -> list[Concept]:
    concepts = (
        given if isinstance(given, list) else given.splitlines() if isinstance(given, str) else [given] * bool(given)
    )
    for concept in concepts:
        if isinstance(concept, str) and (thesaurus is None or concept not in thesaurus):
            raise InputError(
                f"The category {category!r} points to the concept {concept!r}, which is not in the "
                f"thesaurus. Run `sortal lookup {category!r}` to find an id that is."
            )
    return [thesaurus[concept] if thesaurus and isinstance(concept, str) else concept for concept in concepts]


def _own_concepts(name: str, thesaurus: Thesaurus | None) -> list[Concept]:
    """The concept that `name` is a term for in a thesaurus of the user's, if any."""
    if thesaurus is None or not thesaurus.own_terms:
        return []
    senses = thesaurus.senses([name.strip() if name.isupper() else " ".join(split_words([name])[0])])
    own = [thesaurus.layer_names[layer] != "wordnet" for layer in senses.layers.tolist()]
    return [thesaurus.concept(index) for index in senses.concepts[own][:1]]
