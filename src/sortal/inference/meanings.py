"""What a model keeps of its thesaurus, to explain itself: one sense and one broader concept per term."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sortal.inference.prediction import NamedConcept
from sortal.storage import read_only
from sortal.text.strings import Strings


@dataclass(frozen=True, eq=False)
class Meanings:
    """Concepts are places in `ids` and `names`, and -1 is none."""

    senses: np.ndarray  # int32 (n_terms,)
    hinted: np.ndarray  # bool (n_terms,): whether the sense is sure and plain enough to show in `because`
    broader: np.ndarray  # int32 (n_concepts,)
    ids: Strings
    names: Strings

    def __post_init__(self) -> None:
        concepts = len(self.ids)
        sound = (
            self.senses.dtype == self.broader.dtype == np.int32
            and self.hinted.dtype == bool
            and self.senses.shape == self.hinted.shape == (len(self.senses),)
            and self.broader.shape == (concepts,) == (len(self.names),)
            and all(
                -1 <= part.min(initial=-1) <= part.max(initial=-1) < concepts for part in (self.senses, self.broader)
            )
            and all(part.is_sound() for part in (self.ids, self.names))
        )
        if not sound:
            raise ValueError("The concepts' arrays do not fit each other.")

    @classmethod
    def of(cls, thesaurus: Any, senses: np.ndarray, hinted: np.ndarray | None = None) -> "Meanings":
        """From each term's concept index in a `Thesaurus`, or -1. The thesaurus may be None if all are -1."""
        hinted = senses >= 0 if hinted is None else hinted
        if thesaurus is None:
            nothing = Strings.of([])
            return cls(senses.astype(np.int32), hinted, np.zeros(0, np.int32), nothing, nothing)
        links = thesaurus.links("broader")
        parents = np.append(_pick(links.indices, np.where(np.diff(links.indptr), links.indptr[:-1], -1)), -1)
        used = np.zeros(len(parents), bool)
        used[senses] = used[parents[senses]] = True
        kept = np.flatnonzero(used[:-1])
        places = np.full(len(parents), -1, np.int32)
        places[kept] = np.arange(len(kept))
        return cls(places[senses], hinted, places[parents[kept]], thesaurus.ids.take(kept), thesaurus.names.take(kept))

    def of_terms(self, terms: np.ndarray) -> tuple[list[NamedConcept | None], list[NamedConcept | None]]:
        """Each term's concept, and the one above it. Term -1 has neither."""
        senses = _pick(self.senses, terms)
        places, which = np.unique(np.stack([senses, _pick(self.broader, senses)]), return_inverse=True)
        concepts = [NamedConcept(self.names[at], self.ids[at]) if at >= 0 else None for at in places.tolist()]
        own, above = np.array(concepts, object)[which.reshape(2, -1)].tolist()
        return own, above

    def hints(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For the kernel: each term's broader concept to show, or -1, and the concepts' names."""
        shown = _pick(self.broader, np.where(self.hinted, self.senses, -1))
        return read_only(shown, np.int32), self.names.utf8, self.names.offsets


def _pick(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`values[places]`, and -1 where the place is -1."""
    picked = np.full(len(places), -1, np.int32)
    picked[places >= 0] = values[places[places >= 0]]
    return picked
