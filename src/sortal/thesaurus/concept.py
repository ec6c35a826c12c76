"""A concept: a light handle on one row of a thesaurus."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sortal.thesaurus.thesaurus import Thesaurus


class Concept:
    """One meaning, with the terms that express it. Concepts with the same id are equal."""

    __slots__ = ("index", "thesaurus")

    def __init__(self, thesaurus: "Thesaurus", index: int) -> None:
        self.thesaurus, self.index = thesaurus, index

    def __eq__(self, other: object) -> bool:
        return self.id == other.id if isinstance(other, Concept) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"Concept({self.id!r}, {self.name!r})"

    @property
    def id(self) -> str:
        return self.thesaurus.ids[self.index]

    @property
    def name(self) -> str:
        """The preferred term, or the id of a concept that has no term in the chosen language."""
        return self.thesaurus.names[self.index]

    @property
    def terms(self) -> list[str]:
        """The terms as written, the preferred one first."""
        return self.thesaurus.spellings(self.index)

    @property
    def gloss(self) -> str:
        return self.thesaurus.glosses[self.index]

    @property
    def pos(self) -> str | None:
        """One of "n", "v", "a" and "r" in a wordnet; otherwise None."""
        code = self.thesaurus.pos[self.index]
        return chr(code) if code else None

    @property
    def broader(self) -> list["Concept"]:
        return self.linked("broader")

    @property
    def narrower(self) -> list["Concept"]:
        return self.linked("narrower")

    @property
    def related(self) -> list["Concept"]:
        return self.linked("related")

    @property
    def ancestors(self) -> list["Concept"]:
        """Every broader concept once, nearest first."""
        return self._reachable("broader")

    @property
    def descendants(self) -> list["Concept"]:
        """Every narrower concept once, nearest first."""
        return self._reachable("narrower")

    def linked(self, kind: str) -> list["Concept"]:
        """The concepts one link away. `Thesaurus.links` lists the kinds."""
        return [Concept(self.thesaurus, index) for index in self.thesaurus.neighbours(self.index, kind)]

    def _reachable(self, kind: str) -> list["Concept"]:
        found, seen = [self.index], {self.index}  # WordNet and published SKOS files both have cycles
        for index in found:
            fresh = [other for other in self.thesaurus.neighbours(index, kind) if other not in seen]
            seen.update(fresh)
            found += fresh
        return [Concept(self.thesaurus, index) for index in found[1:]]
